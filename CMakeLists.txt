cmake_minimum_required(VERSION 3.22)
if(NOT CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX} AND NOT CMAKE_TOOLCHAIN_FILE)
  find_program(compiler NAMES c++ g++ clang++ NO_CACHE)
  if(NOT compiler)
    message(FATAL_ERROR "The build needs a C++20 compiler. Install it with one of these:\n"
      "  sudo apt install g++\n  conda install -c conda-forge cxx-compiler")
  endif()
endif()
project(flopcheck VERSION 0.2.0 LANGUAGES C CXX)

if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux" AND NOT MINGW)
  message(FATAL_ERROR "flopcheck builds for Linux, and for Windows with `scripts/package windows`")
endif()
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

option(BUILD_TESTING "Build the tests" ON)
option(FLOPCHECK_WERROR "Treat compiler warnings as errors" OFF)
option(FLOPCHECK_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(FLOPCHECK_OPENCL "Build the OpenCL plugin if its headers and loader are found" ON)
option(FLOPCHECK_CUDA "Build the CUDA plugin if nvcc is found" ON)
option(FLOPCHECK_VULKAN "Build the Vulkan plugin if glslang and the headers are found" ON)
set(FLOPCHECK_BUNDLE_FROM "" CACHE PATH
  "Install the C++ runtime and Google Benchmark from this folder, for a copy that runs anywhere")

include(cmake/targets.cmake)

include(cmake/dependencies.cmake)
include(cmake/benchmark_source.cmake)

add_subdirectory(kernels)
add_subdirectory(backends)
add_subdirectory(bench)
add_subdirectory(bench/benchmark)
include(cmake/packages.cmake)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
