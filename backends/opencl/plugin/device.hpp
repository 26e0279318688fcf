#pragma once

#include "backends/opencl/plugin/bindings.hpp"
#include "backends/plugin_kit.hpp"

namespace flopcheck::opencl {

kit::Device describe(const cl::Device& device);

}  // namespace flopcheck::opencl
