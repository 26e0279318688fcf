#include "bench/workloads/families/matrix.hpp"

namespace flopcheck {
namespace {

// CUDA's. The Vulkan plugin sets a group's size by the device's own warps.
constexpr int64_t warp_lanes = 32;
// SHARE in kernels/matrix/core.h.
constexpr int64_t finishing_share = 256;
// A part shorter than this spends more on its partial sums than it gains.
constexpr int64_t min_matrix_part_depth = 256;
constexpr int64_t max_matrix_parts = 128;
// A multiprocessor's units do about this many multiply-adds while one byte passes through the L2
// cache, and during a further launch.
constexpr double byte_cost = 32;
constexpr double finishing_cost = 3e6;
// Likewise while a warp reads one number from local memory.
constexpr double local_read_cost = 16;

int64_t sums_per_lane(const Schedule& schedule) {
  return parameter(schedule, "WARP_ROWS") * parameter(schedule, "WARP_COLS") / warp_lanes;
}

int64_t warp_sides(const Schedule& schedule) {
  return parameter(schedule, "WARP_ROWS") + parameter(schedule, "WARP_COLS");
}

uint32_t threads_per_group(const Schedule& schedule) {
  const Product tile = tile_of(schedule);
  return static_cast<uint32_t>(tile.rows * tile.cols / sums_per_lane(schedule));
}

// A lane's sums, and its parts of the operands, which are 16 deep, and of the next slab.
int64_t words_per_lane(const Schedule& schedule) {
  const Product tile = tile_of(schedule);
  return sums_per_lane(schedule) + warp_sides(schedule) * 16 / 2 / warp_lanes +
         (tile.rows + tile.cols) * tile.depth / 2 / threads_per_group(schedule);
}

// A model of the time on the busiest multiprocessor: padding, idle units and traffic all count.
std::optional<double> matrix_cost(const Schedule& schedule, const DeviceClaims& device,
                                  const Product& product) {
  const Product tile = tile_of(schedule);
  const auto local_bytes =
      static_cast<uint64_t>(2 * (tile.rows + tile.cols) * (tile.depth + 8) * 2);
  if (device.vector_width > 0 || threads_per_group(schedule) > device.max_group_size ||
      local_bytes > device.local_memory_bytes)
    return std::nullopt;
  const MatrixTiling tiling = choose_matrix_tiling(schedule, device, product);
  const auto sums = static_cast<double>(tile.rows * tile.cols);
  const int64_t local_reads = threads_per_group(schedule) / warp_lanes * warp_sides(schedule);
  const double step = std::max(sums, local_read_cost * static_cast<double>(local_reads)) +
                      2 * byte_cost * static_cast<double>(tile.rows + tile.cols);
  const double group = static_cast<double>(tiling.part_depth) * step +
                       (tiling.has_dense_output ? 1 : 3) * 4 * byte_cost * sums;
  return static_cast<double>(divide_up(tiling.tiles * tiling.parts, units_to_fill(device))) *
             group +
         (tiling.has_dense_output ? 0 : finishing_cost);
}

}  // namespace

extern const KernelFamily matrix_family{threads_per_group, words_per_lane, matrix_cost};

Product tile_of(const Schedule& schedule) {
  return {parameter(schedule, "TILE_ROWS"), parameter(schedule, "TILE_COLS"),
          parameter(schedule, "TILE_DEPTH")};
}

int64_t resident_groups(const Schedule& schedule, const DeviceClaims& device) {
  return units_to_fill(device) * parameter(schedule, "RESIDENT_THREADS") /
         threads_per_group(schedule);
}

MatrixTiling choose_matrix_tiling(const Schedule& schedule, const DeviceClaims& device,
                                  const Product& product) {
  const Product tile = tile_of(schedule);
  const Product padded{round_up(product.rows, tile.rows), round_up(product.cols, tile.cols),
                       round_up(product.depth, tile.depth)};
  const int64_t tiles = padded.rows / tile.rows * (padded.cols / tile.cols);
  const int64_t wanted = std::clamp<int64_t>(
      std::min(resident_groups(schedule, device) / tiles, padded.depth / min_matrix_part_depth), 1,
      max_matrix_parts);
  const int64_t part_depth =
      tile.depth * std::min(divide_up(padded.depth / tile.depth, wanted), longest_loop(device));
  const int64_t parts = divide_up(padded.depth, part_depth);
  return {padded, tiles, parts, part_depth,
          parts == 1 && padded.rows == product.rows && padded.cols == product.cols};
}

Launch matrix_product(const MatrixTiling& tiling, int64_t rows, Argument a, Argument b,
                      Argument c) {
  return {"gemm_matrix",
          {scalar(rows), scalar(tiling.padded.cols), scalar(tiling.padded.depth),
           scalar(tiling.part_depth), a, b, c},
          tiling.tiles * tiling.parts};
}

int64_t finishing_groups(int64_t elements) {
  return divide_up(elements, finishing_share);
}

}  // namespace flopcheck
