// The names under which programs on this system open the drivers.
#pragma once

#include "bench/os/system.hpp"

namespace flopcheck {

inline constexpr const char* cuda_library = by_system("libcuda.so.1", "nvcuda.dll");
inline constexpr const char* nvml_library = by_system("libnvidia-ml.so.1", "nvml.dll");
inline constexpr const char* vulkan_library = by_system("libvulkan.so.1", "vulkan-1.dll");

}  // namespace flopcheck
