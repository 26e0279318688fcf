#pragma once

#include "bench/base/text.hpp"

namespace flopcheck {

// The short name of the OpenCL driver in this file, such as "pocl"; empty if it is none that we
// know. A .icd file can have any name, so only the library that it names tells.
std::string driver_in_library(const std::string& path);

inline const std::string system_vendors_folder = "/etc/OpenCL/vendors";

}  // namespace flopcheck
