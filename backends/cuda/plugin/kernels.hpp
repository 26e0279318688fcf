#pragma once

#include <memory>

#include "backends/cuda/plugin/handles.hpp"

namespace flopcheck::cuda {

// `image` is a fat binary or PTX. PTX that is newer than the driver is unsupported, not a fault.
Module load_module(const char* image, int architecture = 0);

std::unique_ptr<Step> bind_kernel(CUmodule module, const FlopcheckKernel& kernel, CUstream stream);

}  // namespace flopcheck::cuda
