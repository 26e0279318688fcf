#pragma once

#include <array>

namespace flopcheck {

// The operating system that facts or fixes are about. Saved facts may be from another one.
enum class System { gnu_linux, windows };

constexpr auto names_of(System /*any*/) {
  return std::array{"linux", "windows"};
}

}  // namespace flopcheck
