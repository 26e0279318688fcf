// The tiled family, for GPUs: each group computes one tile of the output.
#pragma once

#include "bench/workloads/schedule.hpp"

namespace flopcheck {

uint32_t threads_per_tile(const Schedule& schedule);

// The tiles of the output, and into how many parts the depth is split.
struct Tiling {
  int64_t tiles, parts;
};
Tiling choose_tiling(const Schedule& schedule, const DeviceClaims& device, const Product& product);

}  // namespace flopcheck
