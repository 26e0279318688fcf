#include "bench/programs/native/launch.hpp"

#include "bench/base/errors.hpp"
#include "bench/os/files.hpp"
#include "bench/programs/native/known_builds.hpp"
#include "bench/programs/native/linux/sandboxes.hpp"
#include "bench/programs/native/linux/service.hpp"
#include "bench/programs/native/linux/shell_script.hpp"

namespace flopcheck {
namespace {

constexpr int max_launchers = 8;

bool is_among(const std::string& word, std::string_view names) {
  return contains(split(names, " "), file_name(word));
}

// These start the command that follows their own options.
constexpr std::string_view wrappers =
    "env nice ionice nohup time stdbuf taskset numactl setsid timeout command mpirun mpiexec srun "
    "prime-run optirun gamemoderun xvfb-run sudo sh bash gdb valgrind strace";
// These start it where we cannot look.
constexpr std::string_view leavers = "docker podman apptainer singularity ssh";
constexpr std::string_view helpers =
    "[ test echo printf true false cat ls rm cp mv ln mkdir touch chmod grep sed awk tee sleep "
    "date kill logger which uname hostname nvidia-smi rocm-smi git curl wget tar head tail pwd "
    "wait pip pip3";

// The file that the path is inside a sandbox, whose links may be absolute too.
std::string seen_from_host(std::string path, const ProgramStart& launch) {
  if (!launch.search) return path;
  path = launch.search->outside(path);
  for (int hop = 0; hop < max_launchers && is_absolute_path(link_target(path)); ++hop)
    path = launch.search->outside(link_target(path));
  return path;
}

Strings files_meant_by(const std::string& word, const ShellCommand& command,
                       const ProgramStart& launch) {
  const std::string name = file_name(word);
  // Where only running the script could tell the folder, the program is near the script.
  if (word.starts_with("*/") || (command.folder == "*" && word.starts_with("./"))) {
    Strings files;
    for (const char* near : {"", "*/", "../*/", "../*/*/"})
      append(files, name == "*" ? Strings()
                                : list_matching(folder_name(real_path(launch.file)), near + name));
    return files;
  }
  Strings paths = {is_absolute_path(word) ? word : command.folder + "/" + word};
  if (!mentions(word, "/")) {
    paths = split(command.variables.contains("PATH") ? command.variables.at("PATH")
                                                     : environment_text("PATH"),
                  ":");
    for (std::string& path : paths) path += "/" + word;
  }
  Strings files;
  for (const std::string& path : name == "*" ? Strings() : paths) {
    const std::string seen = seen_from_host(path, launch);
    // More unknown folders would search the whole disk.
    if (std::ranges::count(seen, '*') > 2) continue;
    append(files, mentions(seen, "*") ? list_matching("", seen.substr(1)) : Strings{seen});
  }
  return files;
}

// Empty if the word names no other file.
std::string file_meant_by(const std::string& word, const ShellCommand& command,
                          const ProgramStart& launch) {
  for (const std::string& file : files_meant_by(word, command, launch)) {
    if (read_file(file, 1) && real_path(file) != real_path(launch.file))
      return real_path(folder_name(file)) + "/" + file_name(file);
  }
  return "";
}

// What one command of a script starts.
struct Started {
  const ShellCommand* command;
  std::string file;  // Or "flatpak" or "snap".
  Strings arguments;

  bool is_sandbox() const { return !mentions(file, "/"); }
  std::string name() const { return is_sandbox() ? file + " " + join(arguments, " ") : file; }
};

// Nothing if the command starts nothing that could be the program.
std::optional<Started> started_by(const ShellCommand& command, const ProgramStart& launch) {
  const Strings& words = command.words;
  const auto is_skipped = [&](const std::string& word) {
    return is_among(word, wrappers) || word.starts_with('-') ||
           (&word != words.data() && !is_among(word, "flatpak snap") && !is_among(word, leavers) &&
            file_meant_by(word, command, launch).empty());
  };
  const auto word = std::ranges::find_if_not(words, is_skipped);
  if (word == words.end() || is_among(*word, helpers)) return std::nullopt;
  if (is_among(*word, leavers)) {
    throw UsageError("--for: " + launch.file +
                     (is_among(*word, "ssh")
                          ? " uses another machine; run flopcheck there"
                          : " starts a container; run flopcheck in that container"));
  }
  const Strings rest(word + 1, words.end());
  if (rest.size() > 1 && rest[0] == "run" && is_among(*word, "flatpak snap"))
    return Started{&command, file_name(*word), rest};
  const std::string file = file_meant_by(*word, command, launch);
  return file.empty() ? std::nullopt : std::optional(Started{&command, file, rest});
}

bool is_system_tool(const Started& started) {
  return starts_with_any(started.file, {"/usr/bin/", "/usr/sbin/", "/bin/", "/sbin/"}) &&
         !starts_with_any(file_name(started.file), {"python", "ollama", "llama-"}) &&
         known_program(started.file, {}) == nullptr;
}

// The commands that hand over. In a script with none, all of them.
std::vector<Started> candidates_in(const std::vector<ShellCommand>& commands,
                                   const ProgramStart& launch) {
  const bool hands_over = std::ranges::any_of(commands, &ShellCommand::hands_over);
  std::vector<Started> candidates;
  for (const ShellCommand& command : commands) {
    const Strings& words = command.words;
    if (words.size() > 1 && is_among(words[0], "conda mamba micromamba source module spack") &&
        is_among(words[1], "activate run load"))
      throw UsageError("--for: " + launch.file + " runs `" + join(words, " ") +
                       "`, which flopcheck cannot follow; do that yourself, and then name the "
                       "program that it starts");
    const auto started =
        command.hands_over == hands_over ? started_by(command, launch) : std::nullopt;
    if (started) candidates.push_back(*started);
    // Whatever an exec starts is the program, even if we cannot tell what that is.
    if (command.is_last) return started ? candidates : std::vector<Started>();
  }
  if (!hands_over && !std::ranges::all_of(candidates, is_system_tool))
    std::erase_if(candidates, is_system_tool);
  return candidates;
}

void follow_script(ProgramStart& launch) {
  const std::vector<ShellCommand> commands = read_shell_script(launch.file, launch.variables);
  const std::vector<Started> candidates = candidates_in(commands, launch);
  Strings names;
  for (const Started& one : candidates) add_once(names, one.name());
  if (names.size() != 1) {
    throw UsageError("--for: " + launch.file +
                     " is a shell script, and flopcheck cannot tell which program it starts; " +
                     (names.empty() ? "name that program, or its Python environment"
                                    : "name one of these: " + some_of(names, 6)));
  }
  const auto& [command, file, arguments] = candidates.back();
  append(launch.optional_variables, command->optional_variables);
  for (const auto& [name, value] : command->variables) {
    launch.variables[name] = value;
    for (const Started& other : candidates) {
      const Properties& others = other.command->variables;
      if (!others.contains(name) || others.at(name) != value)
        add_once(launch.optional_variables, name);
    }
  }
  if (file == "snap") {
    // In `snap run [OPTION]... NAME [ARGUMENT]...`.
    const auto name = std::find_if(arguments.begin() + 1, arguments.end(),
                                   [](const std::string& word) { return !word.starts_with('-'); });
    return enter_snap(name == arguments.end() ? arguments.back() : *name, launch);
  }
  if (file == "flatpak") return enter_flatpak({arguments.begin() + 1, arguments.end()}, launch);
  const auto script = std::ranges::find_if(
      arguments, [](const std::string& word) { return word.ends_with(".py"); });
  if (script != arguments.end())
    launch.argument = is_absolute_path(*script) ? *script : command->folder + "/" + *script;
  launch.file = file;
}

}  // namespace

ProgramStart follow_launchers(const std::string& path) {
  ProgramStart launch{path};
  enter_service(launch);
  bool is_inside = false;
  for (int hop = 0; hop < max_launchers; ++hop) {
    is_inside =
        is_inside || launch.sandbox || enter_flatpak_of_file(launch) || enter_snap_of_file(launch);
    launch.file = seen_from_host(launch.file, launch);
    if (!is_shell_script(launch.file)) break;
    follow_script(launch);
  }
  if (!launch.search || !launch.sandbox) return launch;
  Strings own = split(launch.variables["LD_LIBRARY_PATH"], ":");
  for (std::string& folder : own) folder = launch.search->outside(folder);
  launch.search->put_first(own);
  for (const char* driver : {"libvulkan_radeon.so", "libvulkan_intel.so"})
    launch.sandbox->has_mesa =
        launch.sandbox->has_mesa || !launch.search->find(driver).path.empty();
  return launch;
}

}  // namespace flopcheck
