#pragma once

#include <vector>

#include "bench/facts/programs/binary_file.hpp"
#include "bench/model/program.hpp"

namespace flopcheck {

// The architectures in the containers that nvcc leaves in these sections. Reads only their headers.
GpuCode read_gpu_code(const BinaryFile& file, const std::vector<Extent>& sections);

}  // namespace flopcheck
