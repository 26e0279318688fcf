// `run --for`: which of the libraries that flopcheck can measure a program would load.
#pragma once

#include "bench/base/text.hpp"

namespace flopcheck {

struct MathLibrary {
  std::string implementation;  // "cublas"
  Properties variables;  // With these, a plugin loads that copy. Empty if the program has none.
};

// One for each such library. Throws a UsageError if the program would load none, or lacks one that
// it needs.
std::vector<MathLibrary> math_libraries_of(const std::string& path);

}  // namespace flopcheck
