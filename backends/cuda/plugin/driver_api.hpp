// NVIDIA's driver library, opened at run time.
#pragma once

#include <cuda.h>
#include <cudaTypedefs.h>

#include "backends/cuda/doctor/cuda_errors.hpp"
#include "backends/shared_library.hpp"

namespace flopcheck::cuda {

// A GPU that is full, or that another process holds exclusively, has no fault.
FlopcheckStatus status_of(CUresult result);

// Calling it throws a Failure unless the driver returns success.
template <typename Pointer>
struct Call {
  const char* symbol;
  Pointer unchecked;

  template <typename... Arguments>
  void operator()(Arguments... arguments) const {
    check(unchecked(arguments...));
  }

  void check(CUresult result) const {
    if (result == CUDA_SUCCESS) return;
    throw kit::Failure(status_of(result), cuda_failure_text(symbol, result), {symbol, result});
  }
};

// Each call is pinned to one symbol and its type. cuda.h maps the plain names to the newest
// versions, which older drivers lack, and the unsuffixed memory calls take 32-bit sizes.
#define FLOPCHECK_CALL(member, symbol, type) \
  Call<type> member {                        \
    symbol, library.require<type>(symbol)    \
  }

// The calls that every driver since CUDA 9.2 has, enough to say what it is.
struct DriverApi {
  SharedLibrary library;
  FLOPCHECK_CALL(version, "cuDriverGetVersion", PFN_cuDriverGetVersion_v2020);
  FLOPCHECK_CALL(device_count, "cuDeviceGetCount", PFN_cuDeviceGetCount_v2000);
  FLOPCHECK_CALL(device, "cuDeviceGet", PFN_cuDeviceGet_v2000);
  FLOPCHECK_CALL(device_name, "cuDeviceGetName", PFN_cuDeviceGetName_v2000);
  FLOPCHECK_CALL(device_attribute, "cuDeviceGetAttribute", PFN_cuDeviceGetAttribute_v2000);
  FLOPCHECK_CALL(device_memory, "cuDeviceTotalMem_v2", PFN_cuDeviceTotalMem_v3020);
  FLOPCHECK_CALL(device_uuid, "cuDeviceGetUuid", PFN_cuDeviceGetUuid_v9020);
};

// The calls that only a driver new enough for this build's kernels needs.
struct ComputeApi {
  SharedLibrary library;
  FLOPCHECK_CALL(set_context_flags, "cuDevicePrimaryCtxSetFlags_v2",
                 PFN_cuDevicePrimaryCtxSetFlags_v11000);
  FLOPCHECK_CALL(retain_context, "cuDevicePrimaryCtxRetain", PFN_cuDevicePrimaryCtxRetain_v7000);
  FLOPCHECK_CALL(release_context, "cuDevicePrimaryCtxRelease_v2",
                 PFN_cuDevicePrimaryCtxRelease_v11000);
  FLOPCHECK_CALL(set_context, "cuCtxSetCurrent", PFN_cuCtxSetCurrent_v4000);
  FLOPCHECK_CALL(synchronize, "cuCtxSynchronize", PFN_cuCtxSynchronize_v2000);
  FLOPCHECK_CALL(allocate, "cuMemAlloc_v2", PFN_cuMemAlloc_v3020);
  FLOPCHECK_CALL(free, "cuMemFree_v2", PFN_cuMemFree_v3020);
  FLOPCHECK_CALL(copy_to_device, "cuMemcpyHtoD_v2", PFN_cuMemcpyHtoD_v3020);
  FLOPCHECK_CALL(copy_to_host, "cuMemcpyDtoH_v2", PFN_cuMemcpyDtoH_v3020);
  FLOPCHECK_CALL(copy_on_device, "cuMemcpyDtoD_v2", PFN_cuMemcpyDtoD_v3020);
  FLOPCHECK_CALL(copy_to_peer, "cuMemcpyPeer", PFN_cuMemcpyPeer_v4000);
  FLOPCHECK_CALL(enqueue_copy_to_peer, "cuMemcpyPeerAsync", PFN_cuMemcpyPeerAsync_v4000);
  FLOPCHECK_CALL(can_access_peer, "cuDeviceCanAccessPeer", PFN_cuDeviceCanAccessPeer_v4000);
  FLOPCHECK_CALL(enable_peer, "cuCtxEnablePeerAccess", PFN_cuCtxEnablePeerAccess_v4000);
  FLOPCHECK_CALL(begin_capture, "cuStreamBeginCapture_v2", PFN_cuStreamBeginCapture_v10010);
  FLOPCHECK_CALL(end_capture, "cuStreamEndCapture", PFN_cuStreamEndCapture_v10000);
  FLOPCHECK_CALL(destroy_graph, "cuGraphDestroy", PFN_cuGraphDestroy_v10000);
  FLOPCHECK_CALL(launch_graph, "cuGraphLaunch", PFN_cuGraphLaunch_v10000);
  FLOPCHECK_CALL(destroy_replay, "cuGraphExecDestroy", PFN_cuGraphExecDestroy_v10000);
  FLOPCHECK_CALL(load_module, "cuModuleLoadDataEx", PFN_cuModuleLoadDataEx_v2010);
  FLOPCHECK_CALL(unload_module, "cuModuleUnload", PFN_cuModuleUnload_v2000);
  FLOPCHECK_CALL(function, "cuModuleGetFunction", PFN_cuModuleGetFunction_v2000);
  FLOPCHECK_CALL(function_attribute, "cuFuncGetAttribute", PFN_cuFuncGetAttribute_v2020);
  FLOPCHECK_CALL(launch, "cuLaunchKernel", PFN_cuLaunchKernel_v4000);
  FLOPCHECK_CALL(create_stream, "cuStreamCreate", PFN_cuStreamCreate_v2000);
  FLOPCHECK_CALL(destroy_stream, "cuStreamDestroy_v2", PFN_cuStreamDestroy_v4000);
  FLOPCHECK_CALL(create_event, "cuEventCreate", PFN_cuEventCreate_v2000);
  FLOPCHECK_CALL(destroy_event, "cuEventDestroy_v2", PFN_cuEventDestroy_v4000);
  FLOPCHECK_CALL(record_event, "cuEventRecord", PFN_cuEventRecord_v2000);
  FLOPCHECK_CALL(query_event, "cuEventQuery", PFN_cuEventQuery_v2000);
  FLOPCHECK_CALL(await_event, "cuEventSynchronize", PFN_cuEventSynchronize_v2000);
  FLOPCHECK_CALL(elapsed_ms, "cuEventElapsedTime", PFN_cuEventElapsedTime_v2000);
};

#undef FLOPCHECK_CALL

// The first call loads and initialises the driver. No driver, or no GPU, is an absent Failure.
const DriverApi& driver_api();
const ComputeApi& compute_api();

// The CUDA version that the driver offers: 12040 for 12.4.
int driver_api_version();

// The file that its name resolved to.
std::string driver_file();

}  // namespace flopcheck::cuda
