// An executable or a shared library, with the GPU backends that it loads from its own folders.
#pragma once

#include <vector>

#include "bench/programs/binaries/binaries.hpp"

namespace flopcheck {

// One entry for each way in which it could reach a GPU, all with the same path. Throws a BadFile.
std::vector<Program> inspect_native(const std::string& path, Binaries& binaries);

}  // namespace flopcheck
