#include "bench/workloads/families/tiled.hpp"

namespace flopcheck {
namespace {

// A multiprocessor needs about this many threads to hide the latency of its loads.
constexpr int64_t threads_to_fill_unit = 512;
// A part shorter than this spends more on its partial sums than it gains.
constexpr int64_t min_part_depth = 64;
constexpr int64_t max_parts = 128;
// A multiprocessor does about this many multiply-adds while one float passes through the L2 cache.
constexpr double traffic_cost = 12;
// A second launch takes about two microseconds.
constexpr double launch_cost = 4e5;

int64_t thread_tile_size(const Schedule& schedule) {
  return parameter(schedule, "THREAD_ROWS") * parameter(schedule, "THREAD_COLS");
}

uint64_t local_bytes(const Schedule& schedule) {
  return 2 * real_bytes(schedule) * parameter(schedule, "TILE_DEPTH") *
         (parameter(schedule, "TILE_ROWS") + 4 + parameter(schedule, "TILE_COLS"));
}

// A model of the time on the busiest multiprocessor: padding, idle units and traffic all count.
std::optional<double> tiled_cost(const Schedule& schedule, const DeviceClaims& device,
                                 const Product& product) {
  if (device.vector_width > 0 || threads_per_tile(schedule) > device.max_group_size ||
      local_bytes(schedule) > device.local_memory_bytes)
    return std::nullopt;
  const auto [tiles, parts] = choose_tiling(schedule, device, product);
  const auto rows = static_cast<double>(parameter(schedule, "TILE_ROWS"));
  const auto cols = static_cast<double>(parameter(schedule, "TILE_COLS"));
  const auto depth = static_cast<double>(divide_up(product.depth, parts));
  const double group = depth * (rows * cols + traffic_cost * (rows + cols)) +
                       (parts > 1 ? 3 : 1) * traffic_cost * rows * cols;
  return static_cast<double>(divide_up(tiles * parts, units_to_fill(device))) * group +
         (parts > 1 ? launch_cost : 0);
}

}  // namespace

extern const KernelFamily tiled_family{threads_per_tile, thread_tile_size, tiled_cost};

uint32_t threads_per_tile(const Schedule& schedule) {
  return static_cast<uint32_t>(parameter(schedule, "TILE_ROWS") * parameter(schedule, "TILE_COLS") /
                               thread_tile_size(schedule));
}

Tiling choose_tiling(const Schedule& schedule, const DeviceClaims& device, const Product& product) {
  const int64_t tiles = divide_up(product.rows, parameter(schedule, "TILE_ROWS")) *
                        divide_up(product.cols, parameter(schedule, "TILE_COLS"));
  const int64_t room = units_to_fill(device) * threads_to_fill_unit / threads_per_tile(schedule);
  const int64_t parts =
      std::clamp<int64_t>(std::min(room / tiles, product.depth / min_part_depth), 1, max_parts);
  const int64_t slabs = divide_up(product.depth, parameter(schedule, "TILE_DEPTH"));
  return {tiles, std::max(parts, divide_up(slabs, longest_loop(device)))};
}

}  // namespace flopcheck
