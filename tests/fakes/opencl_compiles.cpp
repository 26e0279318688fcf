// Preloaded, it adds a line to the file COMPILES for each program that is made from source.
#define CL_TARGET_OPENCL_VERSION 300
#pragma GCC visibility push(default)
#include <CL/cl.h>
#pragma GCC visibility pop

#include <cstdlib>
#include <fstream>

#include "tests/fakes/opencl_loader.hpp"

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char** strings,
                                     const size_t* lengths, cl_int* errcode_ret) {
  if (const char* path = std::getenv("COMPILES")) std::ofstream(path, std::ios::app) << "source\n";
  return from_loader<decltype(clCreateProgramWithSource)>("clCreateProgramWithSource")(
      context, count, strings, lengths, errcode_ret);
}
