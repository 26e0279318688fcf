// What glslang compiled for this build. CMake generates the definition.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace flopcheck::vulkan {

// A shader's push constants are the number of its first group and then the entry's arguments: an
// int in 4 bytes, and an address in the next aligned 8.
struct Shader {
  std::string_view schedule;
  std::string_view entry;
  std::span<const uint32_t> code;
};

std::span<const Shader> shaders();

}  // namespace flopcheck::vulkan
