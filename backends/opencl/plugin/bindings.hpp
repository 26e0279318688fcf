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
