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

}  // namespace flopcheck
