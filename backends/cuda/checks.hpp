// Parts of the driver that our kernels never use, and that an upgrade can break by themselves.
#pragma once

#include "backends/cuda/handles.hpp"

namespace flopcheck::cuda {

// Has the driver compile a small kernel, and runs it. Measures the compilation.
kit::Measurement check_ptx_compiler(CUstream stream);

// Copies to the next GPU, directly if the two can reach each other, and compares every byte.
kit::Measurement check_peer_copy(const Context& own, uint32_t index);

}  // namespace flopcheck::cuda
