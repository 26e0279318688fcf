// Through the system's ICD loader, which variables can keep to one driver.
#include "backends/opencl/plugin/icd.hpp"

#include "backends/opencl/registrations/icd_files.hpp"
#include "backends/shared_library.hpp"
#include "bench/os/variables.hpp"

namespace flopcheck::opencl {
namespace {

// The loaders skip a broken driver without a word, so ask the dynamic linker what went wrong.
[[noreturn]] void explain_missing_platform(const std::string& key, const std::string& library) {
  if (library.empty()) throw kit::Failure(FLOPCHECK_ERROR, key + " is empty or cannot be read");
  const SharedLibrary driver(library, FLOPCHECK_ERROR);
  driver.require<void*>("clGetExtensionFunctionAddress");
  throw kit::Failure(FLOPCHECK_ABSENT, "the driver loads and offers no platform");
}

}  // namespace

Strings registered_keys() {
  return all_icd_keys(file_holding(reinterpret_cast<const void*>(clGetPlatformIDs)));
}

std::vector<cl::Platform> platforms_of(const std::string& key) {
  const std::string library = read_icd(key).library;
  if (library.empty()) explain_missing_platform(key, library);
  static const ScopedVariables alone(variables_for_icd(key));

  cl_uint count = 0;
  const cl_int status = clGetPlatformIDs(0, nullptr, &count);
  if (status == CL_PLATFORM_NOT_FOUND_KHR || (status == CL_SUCCESS && count == 0)) {
    explain_missing_platform(key, library);
  }
  std::vector<cl::Platform> platforms;
  cl::Platform::get(&platforms);
  return platforms;
}

}  // namespace flopcheck::opencl
