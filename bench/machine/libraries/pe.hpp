// Windows' format for programs and DLLs. Both functions throw a BadFile.
#pragma once

#include "bench/machine/libraries/loadable.hpp"

namespace flopcheck {

// False only for a sound PE file for another processor.
bool is_pe_for_x64(const BinaryFile& file);
// The names of the DLLs that it needs are in lower case.
Loadable read_pe(const BinaryFile& file);

}  // namespace flopcheck
