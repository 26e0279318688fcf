#include "bench/base/shell.hpp"

#include <fmt/format.h>

#include <cctype>

#include "bench/base/errors.hpp"
#include "bench/base/names.hpp"

namespace flopcheck {
namespace {

std::string in_quotes(std::string_view text, Shell shell) {
  if (shell == Shell::sh) return "'" + replaced(text, "'", "'\\''") + "'";
  std::string inside(text);
  // PowerShell takes typographic quotation marks for plain ones.
  for (const std::string mark : {"'", "\u2018", "\u2019", "\u201A", "\u201B"})
    inside = replaced(inside, mark, join({mark, mark}, ""));
  return "'" + inside + "'";
}

}  // namespace

std::string shell_word(std::string_view text, System system) {
  const bool windows = system == System::windows;
  const std::string_view harmless = windows ? "-_=+./:\\" : "-_=+./:,@%";
  // PowerShell splits an option at a dot or a colon.
  const bool splits = windows && text.starts_with('-') && text.find_first_of(".:") != text.npos;
  const bool plain = std::ranges::all_of(text, [&](unsigned char letter) {
    return std::isalnum(letter) != 0 || contains(harmless, letter);
  });
  return plain && !splits && !text.empty() ? std::string(text)
                                           : in_quotes(text, usual_shell(system));
}

std::string command_line(const Strings& words, System system) {
  Strings parts;
  bool named = system != System::windows;
  for (const std::string& word : words) {
    const size_t equals = word.find('=');
    if (named) {
      parts.push_back(shell_word(word, system));
    } else if (equals != std::string::npos && word.find_first_of("/:") > equals) {
      parts.push_back(
          trim(set_line(word.substr(0, equals), word.substr(equals + 1), Shell::powershell)) + ";");
    } else {
      const std::string program = shell_word(replaced(word, "/", "\\"), system);
      parts.push_back(program.starts_with('\'') ? "& " + program : program);
      named = true;
    }
  }
  return join(parts, " ");
}

std::string unset_command(const Strings& names, System system) {
  return system == System::windows ? "Remove-Item Env:" + join(names, ", Env:")
                                   : "unset " + join(names, " ");
}

std::string set_line(const std::string& name, const std::string& value, Shell shell) {
  if (shell == Shell::sh) return fmt::format("export {}={};\n", name, in_quotes(value, shell));
  // Both shells run our output line by line, and cmd has no quoting for these.
  const char* unsafe = shell == Shell::cmd ? "\r\n\"%!^" : "\r\n";
  if (value.find_first_of(unsafe) != std::string::npos) {
    throw UsageError(fmt::format("{} cannot safely set {} to '{}'; use `flopcheck pick -- COMMAND`",
                                 name_of(shell), name, value));
  }
  return shell == Shell::cmd ? fmt::format("set \"{}={}\"\n", name, value)
                             : fmt::format("$env:{} = {}\n", name, in_quotes(value, shell));
}

const char* failing_line(Shell shell) {
  return shell == Shell::sh    ? "false\n"
         : shell == Shell::cmd ? "cmd /c exit 1\n"
                               : "throw 'flopcheck chose no device'\n";
}

}  // namespace flopcheck
