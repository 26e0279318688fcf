// Finds the registered OpenCL drivers, and loads one of them alone.
#pragma once

#include <string>
#include <vector>

#include "backends/opencl/plugin/bindings.hpp"
#include "backends/plugin_kit.hpp"

namespace flopcheck::opencl {

// Each driver once. A key is the path of a .icd file, or the name of a library.
kit::Pairs registered_drivers();

// The devices of this driver and no other. It must be the process's first use of OpenCL.
std::vector<cl::Device> load_driver(const std::string& key);

// The short name for a driver, from its platform's name or, failing that, from a file name.
std::string driver_name(const std::string& platform_or_file);

}  // namespace flopcheck::opencl
