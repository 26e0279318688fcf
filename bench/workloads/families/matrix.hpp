// The matrix family, for a GPU's matrix units: each group computes one tile of the output.
#pragma once

#include "bench/workloads/plan.hpp"
#include "bench/workloads/schedule.hpp"

namespace flopcheck {

// The product that a group makes of one slab.
Product tile_of(const Schedule& schedule);
// How many groups the whole device holds at once.
int64_t resident_groups(const Schedule& schedule, const DeviceClaims& device);

struct MatrixTiling {
  Product padded;  // To whole tiles and slabs.
  int64_t tiles;
  int64_t parts, part_depth;  // How the depth is split.
  bool has_dense_output;      // The sums need no further launch to become the product.

  int64_t part_size() const { return padded.rows * padded.cols; }
};
MatrixTiling choose_matrix_tiling(const Schedule& schedule, const DeviceClaims& device,
                                  const Product& product);

// `a` has `rows` of the padded depth, and `b` is padded on both sides.
Launch matrix_product(const MatrixTiling& tiling, int64_t rows, Argument a, Argument b, Argument c);
// For the kernels that add up the parts.
int64_t finishing_groups(int64_t elements);

}  // namespace flopcheck
