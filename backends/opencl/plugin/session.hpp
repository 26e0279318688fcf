#pragma once

#include <memory>

#include "backends/opencl/plugin/bindings.hpp"
#include "backends/plugin_kit.hpp"

namespace flopcheck::opencl {

std::unique_ptr<FlopcheckSession> open_session(const cl::Device& device);

}  // namespace flopcheck::opencl
