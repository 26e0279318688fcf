#pragma once

#include "backends/opencl/plugin/bindings.hpp"
#include "backends/plugin_kit.hpp"

namespace flopcheck::opencl {

// Names the call and the code, and tells a lack of memory from a fault.
kit::Failure failure_of(const char* call, cl_int code);

// Runs `body`, turning the bindings' exceptions into Failures.
template <typename Body>
auto checked(const Body& body) {
  try {
    return body();
  } catch (const cl::Error& error) {
    throw failure_of(error.what(), error.err());
  }
}

}  // namespace flopcheck::opencl
