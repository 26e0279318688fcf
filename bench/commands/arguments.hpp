// What the user gave a command.
#pragma once

#include "bench/base/shell.hpp"

namespace flopcheck {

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

// The shell with this name, or the system's default for an empty name. Nothing for an unknown name.
std::optional<Shell> shell_named(const std::string& name);

}  // namespace flopcheck
