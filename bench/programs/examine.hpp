#pragma once

#include "bench/programs/binaries/dependencies.hpp"

namespace flopcheck {

// Follows the program's libraries, and adds what those tell: the versions of CUDA and cuDNN, and
// the drivers that its loaders would find. Gives the paths of the files that it would load.
Strings examine_files(const Startup& startup, Binaries& binaries, Program& program);

}  // namespace flopcheck
