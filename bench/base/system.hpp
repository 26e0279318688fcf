#pragma once

#include <array>

#include "bench/base/names.hpp"

namespace flopcheck {

// Of the machine that facts or fixes are about, which need not be this one.
enum class System { gnu_linux, windows };

constexpr auto names_of(System /*any*/) {
  return std::array{"linux", "windows"};
}

}  // namespace flopcheck
