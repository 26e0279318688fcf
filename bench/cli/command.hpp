// A command as a table of its options. Only parse.cpp knows the parser library.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "bench/model/text.hpp"

namespace flopcheck {

struct Option {
  std::string name;   // "--csv"
  std::string value;  // What its value is called; empty for a flag.
  std::string help;
  bool repeatable = false;
  bool for_eval = false;   // A shell runs the output, so any failure must print a line that fails.
  std::string short_name;  // "-o"
};

inline constexpr const char* failing_shell_line = "false\n";

class Arguments {
 public:
  Strings operands;
  Strings command;  // What follows "--", where that is a program to run.

  void set(const std::string& name, Strings values) { values_[name] = std::move(values); }

  bool has(const std::string& name) const { return !list(name).empty(); }
  // Empty too for an option that the command does not have.
  Strings list(const std::string& name) const {
    return values_.contains(name) ? values_.at(name) : Strings();
  }
  std::string text(const std::string& name, const std::string& otherwise = "") const {
    return has(name) ? list(name).front() : otherwise;
  }
  // In lower case, for names that flopcheck defines.
  Strings names(const std::string& name) const;
  // Throws a UsageError unless the value is a positive number of seconds.
  std::optional<double> seconds(const std::string& name) const;

 private:
  std::map<std::string, Strings> values_;
};

inline const std::string command_operand = "[-- COMMAND]";

struct Command {
  std::string name;
  std::string help;
  std::vector<Option> options;
  std::function<int(const Arguments&)> execute;
  std::string operands;  // As the usage line shows them; empty if it takes none.
};

Command run_command();
Command devices_command();
Command doctor_command();
Command compare_command();
Command pick_command();
Command export_command();
Command report_command();
Command history_command();
Command fleet_command();

// The first is what bare `flopcheck` does.
inline std::vector<Command> all_commands() {
  return {run_command(),    devices_command(), doctor_command(),  compare_command(), pick_command(),
          export_command(), report_command(),  history_command(), fleet_command()};
}

inline constexpr const char* exit_codes_help =
    "Exit codes: 0 healthy, 1 fault, 2 bad usage or output, 3 inconclusive, 128+N signal N.";

inline const Option json_option{"--json", "", "Print one JSON document instead of the table"};
inline const Option timeout_option{
    "--timeout", "SECONDS", "Call a driver hung after this long without an answer (default 60)"};

// Parses the command line and executes its command, the first one if it names none.
int dispatch(const std::vector<Command>& commands, Strings words, const std::string& version);

}  // namespace flopcheck
