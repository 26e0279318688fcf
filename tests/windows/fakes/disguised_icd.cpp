// The real OpenCL driver that REAL_ICD names, but its devices claim to be GPUs.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl_icd.h>
#include <windows.h>

#include <cstdlib>
#include <string_view>

namespace {

decltype(cl_icd_dispatch::clGetDeviceInfo) real_info = nullptr;

void* real_function(const char* name) {
  static HMODULE driver =
      LoadLibraryExA(std::getenv("REAL_ICD"), nullptr, LOAD_WITH_ALTERED_SEARCH_PATH);
  auto* lookup = reinterpret_cast<void*>(GetProcAddress(driver, "clGetExtensionFunctionAddress"));
  return reinterpret_cast<void* (*)(const char*)>(lookup)(name);
}

cl_int device_info(cl_device_id device, cl_device_info what, size_t room, void* value,
                   size_t* size) {
  const cl_int status = real_info(device, what, room, value, size);
  if (what == CL_DEVICE_TYPE && value != nullptr)
    *static_cast<cl_device_type*>(value) = CL_DEVICE_TYPE_GPU;
  return status;
}

cl_int list_platforms(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
  const auto real =
      reinterpret_cast<decltype(&list_platforms)>(real_function("clIcdGetPlatformIDsKHR"));
  const cl_int status = real(room, platforms, count);
  if (status != CL_SUCCESS || platforms == nullptr || real_info != nullptr) return status;
  cl_icd_dispatch* table = *reinterpret_cast<cl_icd_dispatch**>(platforms[0]);
  DWORD former = 0;
  VirtualProtect(table, sizeof *table, PAGE_EXECUTE_READWRITE, &former);
  real_info = table->clGetDeviceInfo;
  table->clGetDeviceInfo = device_info;
  return status;
}

}  // namespace

void* clGetExtensionFunctionAddress(const char* name) {
  return std::string_view(name) == "clIcdGetPlatformIDsKHR"
             ? reinterpret_cast<void*>(list_platforms)
             : real_function(name);
}
