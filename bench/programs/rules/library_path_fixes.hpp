// Fixes that change where a program looks for its libraries, and those for Windows' own DLLs. Each
// is empty if it does not apply.
#pragma once

#include "bench/results/run.hpp"

namespace flopcheck {

inline const char* library_path_variable(System system) {
  return system == System::windows ? "PATH" : "LD_LIBRARY_PATH";
}

std::string add_to_path_command(const Strings& folders, System system);
// In the way that this package heeds.
std::string add_folders_fix(const Strings& folders, const Package& package);
// For a library that the variable brings.
std::string leave_path_fix(const Library& library, const Run& run);

// For the Visual C++ runtime and cuDNN's zlib, if they are among those that are absent or damaged.
std::string windows_dll_fix(const Program& program, const Strings& absent);

}  // namespace flopcheck
