#pragma once

#include "bench/machine/libraries/binary_file.hpp"
#include "bench/programs/program.hpp"

namespace flopcheck {

// The architectures in the containers that nvcc leaves in these sections. Reads only their headers.
GpuCode read_gpu_code(const BinaryFile& file, const std::vector<Extent>& sections);

// The names such as "gfx1100" that stand in the text after this mark.
Strings amd_targets_in(std::string_view text, std::string_view mark);
// The targets in the section that hipcc leaves. Empty if the section is compressed.
Strings read_amd_targets(const BinaryFile& file, Extent section);

}  // namespace flopcheck
