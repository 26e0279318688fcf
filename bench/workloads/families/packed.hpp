// The packed family, for CPUs: how a product is divided among the groups, and within one.
#pragma once

#include "bench/workloads/schedule.hpp"

namespace flopcheck {

struct Blocking {
  int64_t rows, cols;  // The part of the output that one group owns.
  int64_t groups;
  int64_t parts = 1;  // The depth is split into this many parts, each with its own groups.
  int64_t part_depth = 0;
  int64_t sum_share = 0;    // The elements whose parts one group adds up, in a second launch.
  int64_t band_rows = 0;    // The rows of A that meet one panel after another.
  bool packs = false;       // Whether B is copied into panels.
  int64_t depth = 0;        // The depth of the block of B that a group multiplies at a time.
  int64_t fetch_depth = 0;  // The rows of B that are read together; 0 if B stays in the L2 cache.
  int64_t kept_cols = 0;    // The columns of B that a group keeps packed.
};

// LONG_SIDE in kernels/packed/core.h.
inline constexpr int64_t long_side = 8;

int64_t panel_cols(const Schedule& schedule);

// A depth as the kernels count it. They take two 16-bit numbers for one real.
inline int64_t packed_depth(int64_t numbers, Precision precision) {
  return is_16_bit(precision) ? divide_up(numbers, 2) : numbers;
}

// For a B that the kernel reads in rows. `cols` comes out a whole number of vectors.
Blocking block_plain_product(const Schedule& schedule, const DeviceClaims& device,
                             const Product& product);
// For a B that is in panels already. `cols` comes out a multiple of `col_unit`.
Blocking block_packed_product(const Schedule& schedule, const DeviceClaims& device,
                              const Product& product, int64_t col_unit);

}  // namespace flopcheck
