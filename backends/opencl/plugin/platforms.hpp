// How each system reaches one OpenCL driver alone.
#pragma once

#include "backends/opencl/plugin/bindings.hpp"
#include "bench/base/text.hpp"

namespace flopcheck::opencl {

Strings registered_keys();

// Throws a Failure that says why, if it has none.
std::vector<cl::Platform> platforms_of(const std::string& key);

}  // namespace flopcheck::opencl
