// Parts of the driver that our kernels never use, and that an upgrade can break by themselves.
#pragma once

#include "backends/cuda/plugin/handles.hpp"

namespace flopcheck::cuda {

// Has the driver compile a small kernel, and runs it. Measures the compilation.
kit::Measurement check_ptx_compiler(CUstream stream);

// Copies between all pairs of GPUs, compares every byte, and returns the best speed. Each pair adds
// the reading "copy FROM TO", which is "ok GB/S LINK", or else "wrong_result", "error" or
// "unsupported" and the reason. A failed call also adds "code FROM TO", which is "CALL CODE".
kit::Measurement check_peer_copies(const Context& own, kit::Pairs& readings);

}  // namespace flopcheck::cuda
