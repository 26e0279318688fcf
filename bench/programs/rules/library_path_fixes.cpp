#include "bench/programs/rules/program_fixes.hpp"

#include "bench/base/shell.hpp"
#include "bench/machine/queries.hpp"
#include "bench/programs/gpu_use.hpp"

namespace flopcheck {

std::string add_to_path_command(const Strings& folders, System system) {
  if (system == System::windows) {
    const std::string list = replaced(join(folders, ";"), "/", "\\") + ";";
    return "$env:PATH = " + shell_word(list, system) + " + $env:PATH";
  }
  return "export LD_LIBRARY_PATH=" + shell_word(join(folders, ":")) +
         "${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}";
}

std::string add_folders_fix(const Strings& folders, const Package& package) {
  if (package.searches_path) {
    return fix_with(
        "add " + join(folders, " and ") + " to " + library_path_variable(package.system),
        add_to_path_command(folders, package.system));
  }
  Strings calls = {"import os"};
  // A path on Windows can hold neither a double quotation mark nor a line end.
  for (const std::string& folder : folders)
    calls.push_back("os.add_dll_directory(\"" + folder + "\")");
  return fix_with("put this before the import, since Python does not look for DLLs on PATH",
                  join(calls, "; "));
}

std::string remove_from_path_fix(const Library& library, const Run& run) {
  const std::string folder = folder_name(library.path);
  if (run.machine.windows) {
    return library.found_by.starts_with("the PATH entry")
               ? "take " + folder + " off PATH, and open a new terminal"
               : "";
  }
  Strings entries = split(variable(run, "LD_LIBRARY_PATH").value_or(""), ":;");
  if (std::erase_if(entries, [&](const std::string& entry) {
        return split(entry, "/") == split(folder, "/");
      }) == 0)
    return "";
  return fix_with("take " + folder + " off LD_LIBRARY_PATH",
                  entries.empty() ? "unset LD_LIBRARY_PATH"
                                  : "export LD_LIBRARY_PATH=" + shell_word(join(entries, ":")));
}

std::string windows_dll_fix(const Program& program, const Strings& absent) {
  if (std::ranges::any_of(absent, is_visual_cpp_library))
    return fix_with("install Microsoft's Visual C++ Redistributable",
                    "winget install Microsoft.VCRedist.2015+.x64");
  const bool has_bad_zlib = std::ranges::any_of(program.unreadable, [](const std::string& text) {
    return mentions(lower_case(text), zlib_for_cudnn);
  });
  if (absent == Strings{zlib_for_cudnn} || (absent.empty() && has_bad_zlib))
    return "put the x64 build of zlibwapi.dll into cuDNN's bin folder, or upgrade to cuDNN 8.9.4 "
           "or later";
  return "";
}

}  // namespace flopcheck
