#pragma once

#include <vector>

#include "backends/plugin_kit.hpp"

namespace flopcheck::opencl {

// Adds to one driver's devices what only the kernel tells about AMD's GPUs: the PCI domain, which
// AMD's query leaves out, and the bandwidth of the memory.
void complete_from_kernel(std::vector<kit::Device>& devices);

}  // namespace flopcheck::opencl
