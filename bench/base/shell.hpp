// Commands for a user's shell, quoted so that the shell never runs or expands a value.
#pragma once

#include "bench/base/system.hpp"
#include "bench/base/text.hpp"

namespace flopcheck {

enum class Shell { sh, powershell, cmd };

constexpr auto names_of(Shell /*any*/) {
  return std::array{"sh", "powershell", "cmd"};
}

// The shell that fixes are written for. The next three functions quote for it.
constexpr Shell usual_shell(System system) {
  return system == System::windows ? Shell::powershell : Shell::sh;
}

// Quotes the text only if that is needed.
std::string shell_word(std::string_view text, System system = System::gnu_linux);
// Any NAME=VALUE before the program sets a variable for it.
std::string command_line(const Strings& words, System system);
std::string unset_command(const Strings& names, System system);
// Between two commands. Windows' own PowerShell has no "&&".
constexpr const char* and_then(System system) {
  return system == System::windows ? "; " : " && ";
}

// The line that sets a variable. Throws a UsageError if the shell cannot quote the value safely.
std::string set_line(const std::string& name, const std::string& value, Shell shell);
// A line that fails, to stop a script that evaluates our output.
const char* failing_line(Shell shell);

}  // namespace flopcheck
