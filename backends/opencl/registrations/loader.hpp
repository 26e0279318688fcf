#pragma once

#include "bench/model/library.hpp"
#include "bench/os/system.hpp"

namespace flopcheck {

inline constexpr const char* opencl_library = by_system("libOpenCL.so.1", "OpenCL.dll");
inline constexpr const char* opencl_vendors_key = R"(SOFTWARE\Khronos\OpenCL\Vendors)";

struct IcdLoader {
  std::string path;  // Empty if there is none.
  std::string kind;  // "ocl-icd" or "khronos"
  std::string default_folder;
  bool reads_filenames = false;  // OCL_ICD_FILENAMES
  std::vector<Icd> loads;        // By its own rules, in the present environment.
};

// The short name of the OpenCL driver in this file, such as "pocl"; empty if it is none that we
// know. A .icd file can have any name, so only the library that it names tells.
std::string driver_in_library(const std::string& path);

inline const std::string system_vendors_folder = "/etc/OpenCL/vendors";

}  // namespace flopcheck
