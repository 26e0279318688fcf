// `doctor --for`: from a path to what its files say. Nothing is executed.
#pragma once

#include <string>
#include <vector>

#include "bench/model/program.hpp"

namespace flopcheck {

// An executable, a shared library, a Python environment or its interpreter. A bare name is looked
// up on PATH. Throws a UsageError that says why the path is none of them.
std::vector<Program> inspect_path(const std::string& name);

// The active conda or virtual environment's frameworks and OpenCL loader, if there are any.
std::vector<Program> inspect_active_environment();

}  // namespace flopcheck
