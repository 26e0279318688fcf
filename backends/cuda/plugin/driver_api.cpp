#include "backends/cuda/plugin/driver_api.hpp"

namespace flopcheck::cuda {
namespace {

SharedLibrary start_driver() {
  SharedLibrary library(cuda_library, FLOPCHECK_ABSENT);
  const auto init = library.require<PFN_cuInit_v2000>("cuInit");
  const CUresult result = init(0);
  if (result == CUDA_SUCCESS) return library;
  throw kit::Failure(result == CUDA_ERROR_NO_DEVICE       ? FLOPCHECK_ABSENT
                     : result == CUDA_ERROR_OUT_OF_MEMORY ? FLOPCHECK_OUT_OF_MEMORY
                                                          : FLOPCHECK_ERROR,
                     fmt::format("{} from {}", cuda_failure_text("cuInit", result),
                                 file_holding(reinterpret_cast<const void*>(init))),
                     {"cuInit", result});
}

}  // namespace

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

std::string driver_file() {
  return file_holding(reinterpret_cast<const void*>(driver_api().version.unchecked));
}

}  // namespace flopcheck::cuda
