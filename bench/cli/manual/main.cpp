// flopcheck-manual FOLDER
//
// Writes the man page and the shells' completions from the commands' own tables, during the build.
#include <fmt/format.h>

#include <cstdio>

#include "bench/cli/commands.hpp"
#include "bench/commands/export/formats.hpp"
#include "bench/judge/catalog.hpp"
#include "bench/measure/workers/installation.hpp"
#include "bench/os/output_file.hpp"
#include "bench/workloads/suite.hpp"

namespace flopcheck {
namespace {

// The words that an option takes, where they are known without asking a driver.
std::string choices_of(const Option& option) {
  if (option.name == "--suite") return join(suite_names(), " ");
  if (option.name == "--ignore") return join(finding_codes(), " ");
  if (option.name == "--to") return join(export_names(), " ");
  if (option.name == "--match") return "device model";
  return option.name == "--backend" ? join(backend_names(), " ") : "";
}

bool takes_path(const Option& option) {
  return option.value == "FILE" || option.value == "FOLDER" || option.value == "PATH";
}

bool takes_files(const Command& command) {
  return mentions(command.operands, ".csv");
}

std::string roff(const std::string& text) {
  return "\\&" + replaced(replaced(text, "\\", "\\e"), "-", "\\-");
}

std::string man_page() {
  std::string page = R"(.TH FLOPCHECK 1 "" "flopcheck )" FLOPCHECK_VERSION R"("
.SH NAME
flopcheck \- verify and time every GPU and CPU, through each of its drivers
.SH SYNOPSIS
.B flopcheck
[\fICOMMAND\fR] [\fIOPTION\fR]... [\fIOPERAND\fR]...
.SH DESCRIPTION
flopcheck runs the same GEMM and LSTM-cell kernels on every device, verifies the answers,
and finds a "GPU" that really computes on the CPU.
Without a command it does \fBrun\fR.
.SH COMMANDS
)";
  for (const Command& command : all_commands) {
    page += fmt::format(".SS \"{}\"\n{}.\n", roff(trim(command.name + " " + command.operands)),
                        roff(command.help));
    for (const Option& option : command.options) {
      page += fmt::format(
          ".TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n",
          roff((option.short_name.empty() ? "" : option.short_name + ", ") + option.name),
          roff(option.value), roff(option.help));
    }
  }
  page += ".SH EXIT STATUS\n";
  for (const Command& command : all_commands) {
    Strings codes;
    for (const auto& [code, meaning] : exit_codes_of(command))
      codes.push_back(fmt::format("{}: {}.", code, meaning));
    page += fmt::format(".TP\n.B {}\n{}\n", command.name, roff(join(codes, " ")));
  }
  return page + ".SH SEE ALSO\nThe whole manual is in share/doc/flopcheck of the installation.\n";
}

std::string bash_completion() {
  Strings names;
  std::string values;
  std::string options;
  for (const Command& command : all_commands) {
    names.push_back(command.name);
    Strings own = {"--help"};
    for (const Option& option : command.options) {
      own.push_back(option.name);
      if (option.value.empty()) continue;
      const std::string also = option.short_name.empty()
                                   ? ""
                                   : fmt::format(" | \"{} {}\"", command.name, option.short_name);
      values +=
          fmt::format("    \"{} {}\"{}) {} ;;\n", command.name, option.name, also,
                      takes_path(option) ? "files=true" : "words='" + choices_of(option) + "'");
    }
    options += fmt::format("    \"{} \"*) words='{}'{} ;;\n", command.name, join(own, " "),
                           takes_files(command) ? "; [[ $word == -* ]] || files=true" : "");
  }
  return fmt::format(R"sh(# shellcheck shell=bash
_flopcheck() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} command=${{COMP_WORDS[1]}} words='' files=false
  [[ $command != -* ]] || command={}
  case "$command ${{COMP_WORDS[COMP_CWORD - 1]}}" in
{}{}  esac
  if [[ $COMP_CWORD == 1 && $word != -* ]]; then words='{}' files=false; fi
  if $files; then
    compopt -o filenames 2>/dev/null
    mapfile -t COMPREPLY < <(compgen -f -- "$word")
  else
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
  fi
}}
complete -F _flopcheck flopcheck
)sh",
                     names.front(), values, options, join(names, " "));
}

std::string zsh_completion() {
  std::string names;
  std::string cases;
  for (const Command& command : all_commands) {
    names += "    " + shell_word(command.name + ":" + command.help) + "\n";
    cases += "  " + command.name + ") _arguments";
    for (const Option& option : command.options) {
      const std::string choices = choices_of(option);
      const std::string action = takes_path(option) ? "_files"
                                 : choices.empty()  ? " "
                                                    : "(" + choices + ")";
      for (const std::string& name : split(option.name + " " + option.short_name, " ")) {
        cases += " \\\n    " + shell_word(fmt::format(
                                   "{}{}[{}]{}", option.repeatable ? "*" : "", name,
                                   replaced(option.help, "]", "\\]"),
                                   option.value.empty() ? "" : ":" + option.value + ":" + action));
      }
    }
    cases += takes_files(command) ? " '*:results:_files' ;;\n" : " ;;\n";
  }
  return fmt::format(R"sh(#compdef flopcheck
local command={}
if [[ $words[2] != -* ]]; then
  local -a known=(
{}  )
  if ((CURRENT == 2)); then
    _describe command known
    return
  fi
  command=$words[2]
  shift words
  ((CURRENT--))
fi
case $command in
{}esac
)sh",
                     all_commands.front().name, names, cases);
}

}  // namespace
}  // namespace flopcheck

int main(int argc, char** argv) {
  using namespace flopcheck;
  try {
    const std::string folder = argc == 2 ? argv[1] : ".";
    write_whole_file(folder + "/flopcheck.1", man_page());
    write_whole_file(folder + "/flopcheck.bash", bash_completion());
    write_whole_file(folder + "/_flopcheck", zsh_completion());
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "flopcheck-manual: %s\n", error.what());
    return 1;
  }
}
