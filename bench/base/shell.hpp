// Lines for a user's shell, in which any text stays text.
#pragma once

#include <array>
#include <string>

#include "bench/base/system.hpp"
#include "bench/base/text.hpp"

namespace flopcheck {

enum class Shell { sh, powershell, cmd };

constexpr auto names_of(Shell /*any*/) {
  return std::array{"sh", "powershell", "cmd"};
}

// The commands in fixes are for this one, and so are those from the next three functions.
constexpr Shell usual_shell(System system) {
  return system == System::windows ? Shell::powershell : Shell::sh;
}

// In quotes if it needs them.
std::string shell_word(std::string_view text, System system = System::gnu_linux);
// Any NAME=VALUE before the program sets a variable for it.
std::string command_line(const Strings& words, System system);
std::string unset_command(const Strings& names, System system);
// Between two commands. Windows' own PowerShell has no "&&".
constexpr const char* and_then(System system) {
  return system == System::windows ? "; " : " && ";
}

// With its line end. Throws a UsageError if this shell cannot hold the value safely.
std::string set_line(const std::string& name, const std::string& value, Shell shell);
// For a script that runs our output, and must not go on.
const char* failing_line(Shell shell);

}  // namespace flopcheck
