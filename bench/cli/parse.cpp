#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include "bench/base/errors.hpp"
#include "bench/cli/commands.hpp"
#include "bench/os/output_file.hpp"
#include "bench/report/layout.hpp"

namespace flopcheck {
namespace {

std::string overview() {
  std::string text =
      "flopcheck checks that your GPUs work, give right answers and run at full speed.\n\n"
      "Commands:\n";
  for (const Command& command : all_commands)
    text += fmt::format("  {:<10}{}\n", command.name, command.help);
  return text + R"(
Examples:
  flopcheck doctor                       What is wrong with this machine?
  flopcheck run --csv before.csv         Measure it before a driver upgrade
  flopcheck run --baseline before.csv    Did the upgrade break or slow anything?

`flopcheck COMMAND --help` lists a command's options. Without a command, flopcheck does `run`:

)";
}

std::string exit_codes_help(const Command& command) {
  std::string text = "Exit codes:\n";
  for (const auto& [code, meaning] : exit_codes_of(command))
    text += wrap(fmt::format("  {:<7}", code), meaning);
  return text;
}

const Command& take_command(Strings& words) {
  if (words.empty() || words.front().starts_with('-')) return all_commands.front();
  const std::string name = words.front();
  words.erase(words.begin());
  Strings names;
  for (const Command& command : all_commands) {
    if (command.name == name) return command;
    names.push_back(command.name);
  }
  throw UsageError("unknown command '" + name + "'; the commands are " + join(names, ", "));
}

void add_options(CLI::App& parser, const Command& command) {
  for (const Option& option : command.options) {
    if (option.value.empty()) {
      parser.add_flag(option.name, option.help)->disable_flag_override();
      continue;
    }
    parser
        .add_option((option.short_name.empty() ? "" : option.short_name + ",") + option.name,
                    option.help)
        ->type_name(option.value)
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  }
}

Arguments collect(const CLI::App& parser, const Command& command) {
  Arguments arguments;
  Strings names;
  for (const Option& option : command.options) {
    const Strings& values = parser.get_option(option.name)->results();
    if (values.size() > 1 && !option.repeatable && !option.value.empty()) {
      throw UsageError(option.name + " may be given only once");
    }
    arguments.set(option.name, values);
    names.push_back(option.name);
  }
  // The parser takes whatever follows as the value, so `--csv --json` would name a file "--json".
  for (const std::string& name : names) {
    for (const std::string& value : arguments.list(name)) {
      if (contains(names, value))
        throw UsageError(fmt::format("{} needs a value before {}", name, value));
    }
  }
  for (const std::string& extra : parser.remaining()) {
    const bool is_option = extra.starts_with('-') && extra != "-";
    if (is_option || command.operands.empty() || command.operands == command_operand) {
      throw UsageError(fmt::format("{} '{}'; the options of `{}` are {}",
                                   is_option ? "unknown option" : "unexpected argument", extra,
                                   command.name, join(names, ", ")));
    }
    arguments.operands.push_back(extra);
  }
  return arguments;
}

// --help prints `commands_help` before the options.
int parse_and_execute(const Command& command, Strings words, const std::string& version,
                      const std::string& commands_help) {
  const auto dashes = command.operands.empty() ? words.end() : std::ranges::find(words, "--");
  const Strings rest(dashes + (dashes == words.end() ? 0 : 1), words.end());
  if (dashes != words.end() && rest.empty()) throw UsageError("nothing follows --");
  words.erase(dashes, words.end());

  CLI::App parser(command.help, "flopcheck " + command.name);
  parser.allow_extras();
  parser.set_version_flag("--version", version, "Print the version and what this build supports");
  add_options(parser, command);
  try {
    parser.parse(Strings(words.rbegin(), words.rend()));
  } catch (const CLI::CallForHelp&) {
    write_standard_output(
        commands_help +
        replaced(trim(parser.help()), "[OPTIONS]", trim("[OPTIONS] " + command.operands)) + "\n\n" +
        exit_codes_help(command));
    return exit_healthy;
  } catch (const CLI::CallForVersion&) {
    write_standard_output(version);
    return exit_healthy;
  } catch (const CLI::Error& error) {
    throw UsageError(error.what());
  }
  Arguments arguments = collect(parser, command);
  append(command.operands == command_operand ? arguments.command : arguments.operands, rest);
  return command.execute(arguments);
}

}  // namespace

int dispatch(Strings words, const std::string& version) {
  if (!words.empty() && words.front() == "help") {
    words.erase(words.begin());
    words.emplace_back("--help");
  }
  const bool bare = words.empty() || words.front().starts_with('-');
  const Command& command = take_command(words);
  try {
    return parse_and_execute(command, words, version, bare ? overview() : "");
  } catch (...) {
    words.erase(std::ranges::find(words, "--"), words.end());
    const Strings parts = split(join(words, "="), "=");
    const auto named = std::ranges::find(parts, "--shell");
    const auto shell = shell_named(parts.end() - named > 1 ? named[1] : "");
    for (const Option& option : command.options) {
      if (option.for_eval && contains(words, option.name))
        write_standard_output(failing_line(shell.value_or(Shell::sh)));
    }
    throw;
  }
}

}  // namespace flopcheck
