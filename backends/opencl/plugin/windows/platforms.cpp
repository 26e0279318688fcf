// Nothing keeps Windows' ICD loader to one driver, so we load the driver as the loader would.
#include "backends/opencl/plugin/icd.hpp"

#include "backends/opencl/registrations/icd_files.hpp"
#include "backends/shared_library.hpp"

namespace flopcheck::opencl {

Strings registered_keys() {
  return all_icd_keys("");
}

std::vector<cl::Platform> platforms_of(const std::string& key) {
  // Uninstallers often leave a registration behind, and the loader passes over it.
  const SharedLibrary driver(key, FLOPCHECK_ABSENT);
  const auto lookup = driver.require<void* (*)(const char*)>("clGetExtensionFunctionAddress");
  const auto list = reinterpret_cast<cl_int (*)(cl_uint, cl_platform_id*, cl_uint*)>(
      lookup("clIcdGetPlatformIDsKHR"));
  if (list == nullptr) throw kit::Failure(FLOPCHECK_ERROR, key + " is no OpenCL driver");
  cl_uint count = 0;
  cl_int status = list(0, nullptr, &count);
  if (status == CL_PLATFORM_NOT_FOUND_KHR || (status == CL_SUCCESS && count == 0))
    throw kit::Failure(FLOPCHECK_ABSENT, "the driver loads and offers no platform");
  std::vector<cl_platform_id> handles(count);
  if (status == CL_SUCCESS) status = list(count, handles.data(), nullptr);
  if (status != CL_SUCCESS) throw failure_of("clIcdGetPlatformIDsKHR", status);
  return {handles.begin(), handles.end()};
}

}  // namespace flopcheck::opencl
