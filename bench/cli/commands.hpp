// A command as a table of its options. Only parse.cpp knows the parser library.
#pragma once

#include "bench/commands/arguments.hpp"

namespace flopcheck {

struct Option {
  std::string name;   // "--csv"
  std::string value;  // What its value is called; empty for a flag.
  std::string help;
  bool repeatable = false;
  bool for_eval = false;   // A shell runs the output, so any failure must print a line that fails.
  std::string short_name;  // "-o"
};

inline const std::string command_operand = "[-- COMMAND]";

struct Command {
  std::string name;
  std::string help;
  std::vector<Option> options;
  int (*execute)(const Arguments&);
  std::map<int, std::string> exit_codes;  // Besides those that every command has.
  std::string operands;                   // As the usage line shows them; empty if it takes none.
};

// The first is what bare `flopcheck` does.
extern const std::vector<Command> all_commands;

// All of the command's, each with its meaning.
std::vector<std::pair<std::string, std::string>> exit_codes_of(const Command& command);

// Parses the command line and executes its command, the first one if it names none.
int dispatch(Strings words, const std::string& version);

}  // namespace flopcheck
