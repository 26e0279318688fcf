// What the current context's GPU says about its state, through NVML and through the driver.
#pragma once

#include "backends/cuda/plugin/driver_api.hpp"

namespace flopcheck::cuda {

// Without NVML there is only the free memory, and that only before we have given the GPU work.
kit::Pairs read_telemetry(CUdevice device, bool has_worked);

// A library that cannot allocate may return any error, such as "not initialized" or "internal
// error". So on a nearly full GPU, an error becomes a lack of memory.
kit::Failure unless_full(const kit::Failure& failure, CUdevice device);

}  // namespace flopcheck::cuda
