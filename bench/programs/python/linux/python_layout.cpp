// Where Python keeps its parts on Linux, and the scripts that lead to it.
#include "bench/base/version.hpp"

#include "bench/os/files.hpp"
#include "bench/programs/python/python_environment.hpp"

namespace flopcheck {
namespace {

// A script may name a shim, which names another Python.
constexpr int max_script_hops = 4;
constexpr size_t script_head_bytes = 2048;

// `python` is "python3.11", or any start of it.
void add_package_folders(const std::string& prefix, const std::string& python, Strings& folders) {
  for (const char* lib : {"/local/lib", "/lib", "/lib64"}) {
    Strings versions = list_like(prefix + lib, python);
    versions.push_back(prefix + lib + "/python3");
    for (const std::string& version : versions) {
      for (const char* name : {"/site-packages", "/dist-packages"}) {
        if (path_exists(version + name)) add_once(folders, real_path(version + name));
      }
    }
  }
}

// The Python that pyenv would choose in the current folder.
std::string python_behind_shim(const std::string& shim) {
  const std::string root = folder_name(folder_name(shim));
  const std::string project = nearest_with(real_path("."), ".python-version");
  std::string chosen = environment_text("PYENV_VERSION");
  if (chosen.empty())
    chosen =
        read_file(project.empty() ? root + "/version" : project + "/.python-version").value_or("");
  for (const std::string& version : split(chosen, ": \r\n")) {
    // "3.11" stands for the newest 3.11.
    Strings folders = list_like(root + "/versions", version + ".");
    std::ranges::sort(folders, [](const std::string& one, const std::string& other) {
      return compare_versions(one, other) > 0;
    });
    folders.insert(folders.begin(), join({root, "versions", version}, "/"));
    for (const std::string& folder : folders) {
      std::string program = folder + "/bin/" + file_name(shim);
      if (path_exists(program)) return program;
    }
  }
  for (const std::string& folder : split(environment_text("PATH"), ":")) {
    std::string program = folder + "/" + file_name(shim);
    if (real_path(folder) != real_path(folder_name(shim)) && path_exists(program)) return program;
  }
  return "";
}

// The program that the script's first lines start; empty if they name no Python.
std::string python_behind_script(const std::string& path) {
  const std::string head = read_file(path, script_head_bytes).value_or("");
  if (!head.starts_with("#!")) {
    if (!path.ends_with(".py")) return "";
    const std::string project = nearest_with(real_path(path), ".venv");
    if (!project.empty() && environment_text("VIRTUAL_ENV").empty())
      return project + "/.venv/bin/python3";
    const std::string python = find_on_path("python");
    return python.empty() ? find_on_path("python3") : python;
  }
  if (file_name(folder_name(path)) == "shims" && mentions(head, "pyenv"))
    return python_behind_shim(path);
  // pip and uv write this where the interpreter's path is long, has a blank or may move.
  if (mentions(head, "\n'''exec' ")) return folder_name(real_path(path)) + "/python";
  for (const std::string& word : split(head.substr(2, head.find('\n') - 2), " \t\r")) {
    const std::string name = file_name(word);
    if (name.starts_with("python")) return mentions(word, "/") ? word : find_on_path(word);
    // A script with its own list of packages gets an environment in uv's cache.
    if (name != "uv" || mentions(head, "# /// script")) continue;
    const std::string project = nearest_with(real_path(path), ".venv");
    return project.empty() ? "" : project + "/.venv/bin/python3";
  }
  return "";
}

}  // namespace

bool is_environment(const std::string& prefix) {
  return path_exists(prefix + "/pyvenv.cfg") || path_exists(prefix + "/conda-meta") ||
         !list_like(prefix + "/lib", "python").empty();
}

PythonEnvironment environment_at(const std::string& prefix, std::string interpreter) {
  if (interpreter.empty()) interpreter = prefix + "/bin/python3";
  const std::string real_name = file_name(real_path(interpreter));
  const std::string python = real_name.starts_with("python3") ? real_name : "python3";
  const bool is_venv = path_exists(prefix + "/pyvenv.cfg");
  const bool open = !is_venv || venv_setting(prefix, "include-system-site-packages") == "true";
  Strings folders = split(environment_text("PYTHONPATH"), ":");
  if (is_venv) add_package_folders(prefix, "python", folders);
  if (open && environment_text("PYTHONNOUSERSITE").empty() && python != "python3")
    add_package_folders(environment_text("HOME") + "/.local", python, folders);
  if (open)
    add_package_folders(is_venv ? folder_name(venv_setting(prefix, "home")) : prefix, python,
                        folders);
  PythonEnvironment environment{prefix, interpreter, folders};
  add_path_files(environment);
  return environment;
}

std::optional<PythonEnvironment> environment_behind(const std::string& path) {
  for (const std::string& folder : {path, path + "/.venv"}) {
    if (is_environment(folder)) return environment_at(real_path(folder));
  }
  std::string program = path;
  for (int hop = 0; hop < max_script_hops && path_exists(program); ++hop) {
    const bool is_python = file_name(program).starts_with("python") && !program.ends_with(".py");
    // A link in ~/.local/bin belongs to the installation that it leads to.
    for (const std::string& file : {program, real_path(program)}) {
      const std::string above = real_path(folder_name(file) + "/..");
      if (is_python && is_environment(above) && (file_name(above) != ".local" || file != program))
        return environment_at(above, file);
    }
    program = python_behind_script(program);
  }
  return std::nullopt;
}

}  // namespace flopcheck
