// Preloaded, it makes a real OpenCL driver slower by SLOWDOWN percent of its speed: waits take that
// much longer, and the device's clock agrees. SLOWDOWN_AFTER_S puts it off for so long.
#define CL_TARGET_OPENCL_VERSION 300
#pragma GCC visibility push(default)
#include <CL/cl.h>
#pragma GCC visibility pop

#include <cstdlib>

#include "bench/os/clock.hpp"
#include "tests/fakes/opencl_loader.hpp"

namespace {

const double loaded_at_s = flopcheck::now_s();

double stretch() {
  const char* after_s = std::getenv("SLOWDOWN_AFTER_S");
  if (after_s != nullptr && flopcheck::now_s() < loaded_at_s + std::atof(after_s)) return 1;
  const char* percent = std::getenv("SLOWDOWN");
  return 1 / (1 - (percent == nullptr ? 0 : std::atof(percent)) / 100);
}

double first_launch_s = 0;

cl_int after_stretching(cl_int status) {
  const double due_s = first_launch_s + (flopcheck::now_s() - first_launch_s) * stretch();
  while (first_launch_s > 0 && flopcheck::now_s() < due_s) {
  }
  first_launch_s = 0;
  return status;
}

}  // namespace

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t* offset, const size_t* global, const size_t* local,
                              cl_uint count, const cl_event* after, cl_event* event) {
  static const auto real = from_loader<decltype(clEnqueueNDRangeKernel)>(__func__);
  if (first_launch_s == 0) first_launch_s = flopcheck::now_s();
  return real(queue, kernel, dimensions, offset, global, local, count, after, event);
}

cl_int clFinish(cl_command_queue queue) {
  return after_stretching(from_loader<decltype(clFinish)>(__func__)(queue));
}

cl_int clWaitForEvents(cl_uint count, const cl_event* events) {
  return after_stretching(from_loader<decltype(clWaitForEvents)>(__func__)(count, events));
}

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info what, size_t room, void* to,
                               size_t* size) {
  const cl_int status =
      from_loader<decltype(clGetEventProfilingInfo)>(__func__)(event, what, room, to, size);
  auto* time = static_cast<cl_ulong*>(to);
  if (status == CL_SUCCESS && time != nullptr)
    *time = static_cast<cl_ulong>(static_cast<long double>(*time) * stretch());
  return status;
}
