#pragma once

#include "backends/cuda/plugin/handles.hpp"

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

// `image` is a fat binary or PTX. PTX that is newer than the driver is unsupported, not a fault.
Module load_module(const char* image, int architecture = 0);

std::unique_ptr<Step> bind_kernel(CUmodule module, const FlopcheckKernel& kernel, CUstream stream);

}  // namespace flopcheck::cuda
