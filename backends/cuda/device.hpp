#pragma once

#include "backends/cuda/driver_api.hpp"

namespace flopcheck::cuda {

int device_count();
CUdevice device_at(uint32_t index);
int attribute(CUdevice device, CUdevice_attribute which);

kit::Device describe(CUdevice device);

}  // namespace flopcheck::cuda
