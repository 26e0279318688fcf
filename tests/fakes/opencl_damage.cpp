// Preloaded, it gives a real OpenCL driver on the CPU a faulty card's faults. WRONG_EVERY=N spoils
// one element of every Nth GEMM. STUCK_BIT=B keeps that bit of one word at STUCK_AT, or else at 1,
// in the first buffer of 64 MiB or more.
#define CL_TARGET_OPENCL_VERSION 300
#pragma GCC visibility push(default)
#include <CL/cl.h>
#pragma GCC visibility pop

#include <array>
#include <cstdlib>
#include <cstring>
#include <map>

#include "tests/fakes/opencl_loader.hpp"

namespace {

constexpr size_t least_stuck_bytes = 64 << 20;
constexpr size_t stuck_offset = 0x123450;
// The word may be a partial sum, whose last bits are rounded away when the parts are added.
constexpr cl_uint wrong_bit = 1U << 7U;
constexpr cl_uint output_argument = 13;  // Of gemm_part_packed.

cl_mem stuck_buffer = nullptr;
std::map<cl_kernel, cl_mem> outputs;

int setting(const char* name, int otherwise) {
  const char* text = std::getenv(name);
  return text == nullptr ? otherwise : std::atoi(text);
}

template <typename Change>
void change_word(cl_command_queue queue, cl_mem buffer, size_t offset, const Change& change) {
  static const auto read = from_loader<decltype(clEnqueueReadBuffer)>("clEnqueueReadBuffer");
  static const auto write = from_loader<decltype(clEnqueueWriteBuffer)>("clEnqueueWriteBuffer");
  cl_uint word = 0;
  read(queue, buffer, CL_TRUE, offset, sizeof word, &word, 0, nullptr, nullptr);
  word = change(word);
  write(queue, buffer, CL_TRUE, offset, sizeof word, &word, 0, nullptr, nullptr);
}

void stick(cl_command_queue queue) {
  if (stuck_buffer == nullptr) return;
  const cl_uint bit = 1U << setting("STUCK_BIT", 0);
  change_word(queue, stuck_buffer, stuck_offset,
              [&](cl_uint word) { return setting("STUCK_AT", 1) == 0 ? word & ~bit : word | bit; });
}

bool is_gemm(cl_kernel kernel) {
  std::array<char, 64> name{};
  from_loader<decltype(clGetKernelInfo)>("clGetKernelInfo")(kernel, CL_KERNEL_FUNCTION_NAME,
                                                            name.size(), name.data(), nullptr);
  return std::strcmp(name.data(), "gemm_part_packed") == 0;
}

}  // namespace

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void* host,
                      cl_int* status) {
  cl_mem buffer =
      from_loader<decltype(clCreateBuffer)>(__func__)(context, flags, size, host, status);
  if (stuck_buffer == nullptr && size >= least_stuck_bytes && setting("STUCK_BIT", -1) >= 0) {
    stuck_buffer = buffer;
    from_loader<decltype(clRetainMemObject)>("clRetainMemObject")(buffer);
  }
  return buffer;
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  if (index == 0) outputs.erase(kernel);
  if (index == output_argument && is_gemm(kernel))
    outputs[kernel] = *static_cast<const cl_mem*>(value);
  return from_loader<decltype(clSetKernelArg)>(__func__)(kernel, index, size, value);
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                            size_t size, const void* from, cl_uint count, const cl_event* after,
                            cl_event* event) {
  static const auto real = from_loader<decltype(clEnqueueWriteBuffer)>(__func__);
  const cl_int status = real(queue, buffer, blocking, offset, size, from, count, after, event);
  if (buffer == stuck_buffer) stick(queue);
  return status;
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t* offset, const size_t* global, const size_t* local,
                              cl_uint count, const cl_event* after, cl_event* event) {
  static const auto real = from_loader<decltype(clEnqueueNDRangeKernel)>(__func__);
  static const int every = setting("WRONG_EVERY", 0);
  static int gemms = 0;
  const cl_int status = real(queue, kernel, dimensions, offset, global, local, count, after, event);
  if (every > 0 && outputs.contains(kernel) && ++gemms % every == 0)
    change_word(queue, outputs[kernel], 0, [](cl_uint word) { return word ^ wrong_bit; });
  if (!outputs.contains(kernel)) stick(queue);
  return status;
}
