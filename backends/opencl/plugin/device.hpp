#pragma once

#include "backends/opencl/plugin/bindings.hpp"

namespace flopcheck::opencl {

kit::Device describe(const cl::Device& device);

// Adds to one driver's devices what only the kernel reports about AMD's GPUs: the PCI domain, which
// AMD's query leaves out, and the bandwidth of the memory.
void complete_from_kernel(std::vector<kit::Device>& devices);

}  // namespace flopcheck::opencl
