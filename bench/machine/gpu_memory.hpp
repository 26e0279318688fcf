#pragma once

#include <algorithm>
#include <cstdint>

namespace flopcheck {

// A context, or a library such as cuDNN, takes up to about a GiB before it does any work.
constexpr bool is_nearly_full(uint64_t free_bytes, uint64_t total_bytes) {
  return free_bytes < std::min(uint64_t{1} << 30U, total_bytes / 4);
}

}  // namespace flopcheck
