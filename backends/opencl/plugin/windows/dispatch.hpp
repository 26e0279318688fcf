// Sends OpenCL's calls straight to the driver, with no loader in between. By the cl_khr_icd
// extension, each of a driver's objects starts with the address of its table of functions. A call
// that is not listed here fails to link.
#pragma once

#include <CL/cl_icd.h>

#include <type_traits>

namespace flopcheck::opencl {

// The driver's object among a call's arguments: the first, or the first of a list.
template <typename First, typename... Rest>
const void* object_among(First first, Rest... rest) {
  if constexpr (std::is_same_v<First, const cl_event*> ||
                std::is_same_v<First, const cl_device_id*>) {
    return *first;
  } else if constexpr (std::is_integral_v<First> ||
                       std::is_same_v<First, const cl_context_properties*>) {
    return object_among(rest...);
  } else {
    return first;
  }
}

template <auto entry>
struct Dispatch;

template <typename Result, typename... Arguments, Result (*cl_icd_dispatch::*entry)(Arguments...)>
struct Dispatch<entry> {
  static Result call(Arguments... arguments) {
    const auto* table = *static_cast<const cl_icd_dispatch* const*>(object_among(arguments...));
    return (table->*entry)(arguments...);
  }
};

}  // namespace flopcheck::opencl

#define FLOPCHECK_DISPATCH(name) flopcheck::opencl::Dispatch<&cl_icd_dispatch::name>::call
#define clBuildProgram FLOPCHECK_DISPATCH(clBuildProgram)
#define clCreateBuffer FLOPCHECK_DISPATCH(clCreateBuffer)
#define clCreateCommandQueue FLOPCHECK_DISPATCH(clCreateCommandQueue)
#define clCreateContext FLOPCHECK_DISPATCH(clCreateContext)
#define clCreateKernel FLOPCHECK_DISPATCH(clCreateKernel)
#define clCreateProgramWithBinary FLOPCHECK_DISPATCH(clCreateProgramWithBinary)
#define clCreateProgramWithSource FLOPCHECK_DISPATCH(clCreateProgramWithSource)
#define clCreateSubBuffer FLOPCHECK_DISPATCH(clCreateSubBuffer)
#define clEnqueueMapBuffer FLOPCHECK_DISPATCH(clEnqueueMapBuffer)
#define clEnqueueNDRangeKernel FLOPCHECK_DISPATCH(clEnqueueNDRangeKernel)
#define clEnqueueReadBuffer FLOPCHECK_DISPATCH(clEnqueueReadBuffer)
#define clEnqueueUnmapMemObject FLOPCHECK_DISPATCH(clEnqueueUnmapMemObject)
#define clEnqueueWriteBuffer FLOPCHECK_DISPATCH(clEnqueueWriteBuffer)
#define clFinish FLOPCHECK_DISPATCH(clFinish)
#define clFlush FLOPCHECK_DISPATCH(clFlush)
#define clGetDeviceIDs FLOPCHECK_DISPATCH(clGetDeviceIDs)
#define clGetDeviceInfo FLOPCHECK_DISPATCH(clGetDeviceInfo)
#define clGetEventInfo FLOPCHECK_DISPATCH(clGetEventInfo)
#define clGetEventProfilingInfo FLOPCHECK_DISPATCH(clGetEventProfilingInfo)
#define clGetKernelWorkGroupInfo FLOPCHECK_DISPATCH(clGetKernelWorkGroupInfo)
#define clGetPlatformInfo FLOPCHECK_DISPATCH(clGetPlatformInfo)
#define clGetProgramBuildInfo FLOPCHECK_DISPATCH(clGetProgramBuildInfo)
#define clGetProgramInfo FLOPCHECK_DISPATCH(clGetProgramInfo)
#define clReleaseCommandQueue FLOPCHECK_DISPATCH(clReleaseCommandQueue)
#define clReleaseContext FLOPCHECK_DISPATCH(clReleaseContext)
#define clReleaseDevice FLOPCHECK_DISPATCH(clReleaseDevice)
#define clReleaseEvent FLOPCHECK_DISPATCH(clReleaseEvent)
#define clReleaseKernel FLOPCHECK_DISPATCH(clReleaseKernel)
#define clReleaseMemObject FLOPCHECK_DISPATCH(clReleaseMemObject)
#define clReleaseProgram FLOPCHECK_DISPATCH(clReleaseProgram)
#define clRetainCommandQueue FLOPCHECK_DISPATCH(clRetainCommandQueue)
#define clRetainContext FLOPCHECK_DISPATCH(clRetainContext)
#define clRetainDevice FLOPCHECK_DISPATCH(clRetainDevice)
#define clRetainEvent FLOPCHECK_DISPATCH(clRetainEvent)
#define clRetainMemObject FLOPCHECK_DISPATCH(clRetainMemObject)
#define clRetainProgram FLOPCHECK_DISPATCH(clRetainProgram)
#define clSetKernelArg FLOPCHECK_DISPATCH(clSetKernelArg)
#define clWaitForEvents FLOPCHECK_DISPATCH(clWaitForEvents)
