#pragma once

#include "backends/cuda/plugin/driver_api.hpp"

namespace flopcheck::cuda {

int device_count();
CUdevice device_at(uint32_t index);
int attribute(CUdevice device, CUdevice_attribute which);
// 0 if the driver does not tell.
int optional_attribute(CUdevice device, CUdevice_attribute which);

// 90 for compute capability 9.0.
int architecture_of(CUdevice device);
std::string pci_address_of(CUdevice device);

kit::Device describe(CUdevice device);

}  // namespace flopcheck::cuda
