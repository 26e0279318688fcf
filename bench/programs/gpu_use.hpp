// What a program's files say that it uses.
#pragma once

#include <optional>

#include "bench/programs/program.hpp"

namespace flopcheck {

// On Windows, cuDNN 8.3 to 8.9 needs it for convolutions, and does not bring it.
inline constexpr const char* zlib_for_cudnn = "zlibwapi.dll";

// For the libraries whose absence moves work to the CPU, and that programs open by name.
std::optional<Api> api_of_library(std::string_view name);
inline bool is_gpu_library(std::string_view name) {
  return api_of_library(name).has_value();
}
// It is a driver, or a loader of drivers, and so the machine's to supply.
bool is_driver_library(std::string_view name);
// It is a GPU maker's library, and no part of the program that loads it.
bool is_from_toolkit(std::string_view name);

// By its GPU code and its libraries. With `surely`, those that it only names do not count.
std::vector<Api> apis_in_files(const Program& program, bool surely);
// If not, the file that is missing or damaged may be the very one with GPU support.
bool loads_whole(const Program& program);
std::vector<Api> apis_of(const Program& program);
inline bool uses(const Program& program, Api api) {
  return contains(apis_of(program), api);
}

// "machine code for sm_80, 90 and PTX for compute_90"
std::string architectures_text(const GpuCode& code);

}  // namespace flopcheck
