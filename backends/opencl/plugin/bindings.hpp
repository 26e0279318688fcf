// The OpenCL C++ bindings, held to version 1.2, which every driver in use offers.
#pragma once

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_TARGET_OPENCL_VERSION 120
#ifdef _WIN32
#include "backends/opencl/plugin/windows/dispatch.hpp"
#endif
#include <CL/opencl.hpp>

#include "backends/plugin_kit.hpp"

namespace flopcheck::opencl {

// Names the call and the code, and tells a lack of memory from a fault.
kit::Failure failure_of(const char* call, cl_int code);

}  // namespace flopcheck::opencl
