// The registry of kernels that CMake compiled as host C++ into this binary.
#pragma once

#include <span>
#include <string_view>

#include "kernels/host.hpp"

namespace flopcheck::host_kernel {

std::span<const Program* const> programs();

// Null if there is no such kernel.
inline const Entry* find_entry(std::string_view schedule, std::string_view name) {
  for (const Program* program : programs()) {
    if (program->schedule != schedule) continue;
    for (const Entry& entry : std::span(program->entries, program->entry_count)) {
      if (entry.name == name) return &entry;
    }
  }
  return nullptr;
}

}  // namespace flopcheck::host_kernel
