cmake_minimum_required(VERSION 3.22)
project(flopcheck VERSION 0.1.0 LANGUAGES C CXX)

if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  message(FATAL_ERROR "flopcheck runs on Linux only")
endif()
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

option(BUILD_TESTING "Build the tests" ON)
option(FLOPCHECK_WERROR "Treat compiler warnings as errors" OFF)
option(FLOPCHECK_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(FLOPCHECK_OPENCL "Build the OpenCL plugin if its headers and loader are found" ON)
option(FLOPCHECK_CUDA "Build the CUDA plugin if nvcc is found" ON)
set(FLOPCHECK_BUNDLE_FROM "" CACHE PATH
  "Install the C++ runtime and Google Benchmark from this folder, for a copy that runs anywhere")

include(cmake/targets.cmake)

find_package(Threads REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)
find_package(CLI11 2.1 REQUIRED)
find_package(benchmark 1.6 REQUIRED)
find_path(BOOST_MATH_INCLUDE_DIR boost/math/distributions/students_t.hpp REQUIRED)

add_subdirectory(kernels)
add_subdirectory(backends)
add_subdirectory(bench)
include(cmake/packages.cmake)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
