// Finds the packages of a Python environment that could use a GPU, from their files alone.
#pragma once

#include <vector>

#include "bench/programs/binaries/binaries.hpp"
#include "bench/programs/python/python_environment.hpp"

namespace flopcheck {

// The known ones, and with `all` also any other that has GPU code or opens a GPU library. Where two
// folders hold a package, the first counts, as it does for Python.
std::vector<Program> inspect_packages(const PythonEnvironment& environment, bool all,
                                      Binaries& binaries);

}  // namespace flopcheck
