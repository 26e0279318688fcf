// The system that this copy of flopcheck is built for.
#pragma once

#include "bench/base/system.hpp"

namespace flopcheck {

#ifdef _WIN32
inline constexpr System this_system = System::windows;
#else
inline constexpr System this_system = System::gnu_linux;
#endif

constexpr const char* by_system(const char* on_linux, const char* on_windows) {
  return this_system == System::windows ? on_windows : on_linux;
}

inline constexpr const char* program_suffix = by_system("", ".exe");
inline constexpr const char* module_suffix = by_system(".so", ".dll");
// Between the folders of a list such as PATH.
inline constexpr const char* list_separator = by_system(":", ";");

// What OpenLibrary::call gives if the library lacks the function.
inline constexpr int no_such_function = -9999;

}  // namespace flopcheck
