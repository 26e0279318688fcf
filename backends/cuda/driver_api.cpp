#include "backends/cuda/driver_api.hpp"

#include <fmt/format.h>

#include <map>

namespace flopcheck::cuda {
namespace {

SharedLibrary start_driver() {
  SharedLibrary library("libcuda.so.1", FLOPCHECK_ABSENT);
  const auto init = library.require<PFN_cuInit_v2000>("cuInit");
  const CUresult result = init(0);
  if (result == CUDA_SUCCESS) return library;
  throw kit::Failure(result == CUDA_ERROR_NO_DEVICE ? FLOPCHECK_ABSENT : FLOPCHECK_ERROR,
                     fmt::format("cuInit returned {} from {}", error_text(result),
                                 file_holding(reinterpret_cast<const void*>(init)).string()));
}

}  // namespace

std::string error_text(CUresult result) {
  static const std::map<int, const char*> names = {
      {1, "INVALID_VALUE"},
      {2, "OUT_OF_MEMORY"},
      {3, "NOT_INITIALIZED"},
      {4, "DEINITIALIZED"},
      {34, "STUB_LIBRARY"},
      {46, "DEVICE_UNAVAILABLE"},
      {100, "NO_DEVICE"},
      {101, "INVALID_DEVICE"},
      {102, "DEVICE_NOT_LICENSED"},
      {200, "INVALID_IMAGE"},
      {201, "INVALID_CONTEXT"},
      {209, "NO_BINARY_FOR_GPU"},
      {214, "ECC_UNCORRECTABLE"},
      {218, "INVALID_PTX"},
      {220, "NVLINK_UNCORRECTABLE"},
      {221, "JIT_COMPILER_NOT_FOUND"},
      {222, "UNSUPPORTED_PTX_VERSION"},
      {223, "JIT_COMPILATION_DISABLED"},
      {304, "OPERATING_SYSTEM"},
      {400, "INVALID_HANDLE"},
      {500, "NOT_FOUND"},
      {600, "NOT_READY"},
      {700, "ILLEGAL_ADDRESS"},
      {701, "LAUNCH_OUT_OF_RESOURCES"},
      {702, "LAUNCH_TIMEOUT"},
      {715, "ILLEGAL_INSTRUCTION"},
      {716, "MISALIGNED_ADDRESS"},
      {719, "LAUNCH_FAILED"},
      {800, "NOT_PERMITTED"},
      {801, "NOT_SUPPORTED"},
      {802, "SYSTEM_NOT_READY"},
      {803, "SYSTEM_DRIVER_MISMATCH"},
      {804, "COMPAT_NOT_SUPPORTED_ON_DEVICE"},
      {999, "UNKNOWN"},
  };
  const int code = result;
  const auto name = names.find(code);
  return name == names.end() ? std::to_string(code)
                             : fmt::format("{} (CUDA_ERROR_{})", code, name->second);
}

const DriverApi& driver_api() {
  static const DriverApi api{start_driver()};
  return api;
}

const ComputeApi& compute_api() {
  static const ComputeApi api{driver_api().library};
  return api;
}

FlopcheckStatus status_of(CUresult result) {
  if (result == CUDA_ERROR_OUT_OF_MEMORY) return FLOPCHECK_OUT_OF_MEMORY;
  constexpr int device_unavailable = 46;  // The headers of CUDA 11.4 have no name for it.
  return result == device_unavailable ? FLOPCHECK_UNSUPPORTED : FLOPCHECK_ERROR;
}

int driver_api_version() {
  int version = 0;
  driver_api().version(&version);
  return version;
}

std::string api_version_text(int version) {
  return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

std::filesystem::path driver_file() {
  return file_holding(reinterpret_cast<const void*>(driver_api().version.unchecked));
}

}  // namespace flopcheck::cuda
