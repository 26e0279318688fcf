// The commands that fix a program on this machine. flopcheck prints them and never runs them.
// Each ..._fix() gives a finding's fix, or an empty text if it knows none.
#pragma once

#include "bench/programs/program.hpp"

namespace flopcheck {

// The arguments are pip's, after any variables for the build.
std::string install_command(const Package& package, const Strings& arguments);
std::string uninstall_command(const Package& package, const Strings& names);
// Installs the same versions again, even if pip thinks that they are installed.
std::string reinstall_command(const Package& package,
                              const std::vector<Distribution>& distributions);

// Replaces the program by its build for this machine's GPU and driver.
std::string replace_build_fix(const Program& program, const Run& run);
// What to do about a part that is installed in another version.
enum class Present { keep, upgrade };
// Installs these files or parts of the CUDA toolkit for the program.
std::string toolkit_parts_fix(const Program& program, const Strings& names, const Run& run,
                              Present present = Present::keep);

inline const char* library_path_variable(System system) {
  return system == System::windows ? "PATH" : "LD_LIBRARY_PATH";
}

std::string add_to_path_command(const Strings& folders, System system);
// Adds the folders to the search path that this package uses.
std::string add_folders_fix(const Strings& folders, const Package& package);
// Takes the library's folder off LD_LIBRARY_PATH or PATH, if it was found there.
std::string remove_from_path_fix(const Library& library, const Run& run);

// For the Visual C++ runtime and cuDNN's zlib, if they are among those that are absent or damaged.
std::string windows_dll_fix(const Program& program, const Strings& absent);

}  // namespace flopcheck
