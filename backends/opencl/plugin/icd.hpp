// Finds the registered OpenCL drivers, loads one of them alone, and describes its devices.
#pragma once

#include "backends/opencl/plugin/bindings.hpp"
#include "bench/base/text.hpp"

namespace flopcheck::opencl {

// Each driver once. A key is the path of a .icd file, or the name of a library.
kit::Pairs registered_drivers();

// The devices of this driver and no other. It must be the process's first use of OpenCL.
std::vector<cl::Device> load_driver(const std::string& key);

// The short name for a driver, from its platform's name or, failing that, from a file name.
std::string driver_name(const std::string& platform_or_file);

// Each system has its own version of these two.
Strings registered_keys();
// Throws a Failure that says why, if the driver has no platform.
std::vector<cl::Platform> platforms_of(const std::string& key);

kit::Device describe(const cl::Device& device);

// Adds to one driver's devices what only the kernel reports about AMD's GPUs: the PCI domain, which
// AMD's query leaves out, and the bandwidth of the memory.
void complete_from_kernel(std::vector<kit::Device>& devices);

}  // namespace flopcheck::opencl
