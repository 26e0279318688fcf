#include "bench/workloads/schedule.hpp"

#include <algorithm>
#include <stdexcept>
#include <string>

namespace flopcheck {
namespace {

#include "schedule_table.inc"

// A multiprocessor needs about this many threads to hide the latency of its loads.
constexpr int64_t threads_to_fill_unit = 512;
// A part shorter than this spends more on its partial sums than it gains.
constexpr int64_t min_part_depth = 64;
constexpr int64_t max_parts = 128;
// A multiprocessor does about this many multiply-adds while one float passes through the L2 cache.
constexpr double traffic_cost = 12;
// A second launch takes about two microseconds.
constexpr double launch_cost = 4e5;

uint64_t local_bytes(const Schedule& schedule) {
  return 2 * real_bytes(schedule) * parameter(schedule, "TILE_DEPTH") *
         (parameter(schedule, "TILE_ROWS") + 4 + parameter(schedule, "TILE_COLS"));
}

// A model of the time on the busiest multiprocessor: padding, idle units and traffic all count.
double tiled_cost(const Schedule& schedule, const DeviceClaims& device, const Product& product) {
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

std::span<const Schedule> all_schedules() {
  return generated_schedules;
}

Schedule parse_schedule(const std::string& line) {
  const Strings words = split(line, " ");
  for (const Schedule& known : all_schedules()) {
    if (words.size() < 3 || words[1] != known.family) continue;
    return {words[0], words[1], join({words.begin() + 2, words.end()}, " "), known.source};
  }
  throw Failure(Outcome::unsupported, "'" + line + "' is not a name, a family and parameters");
}

std::string schedule_line(const Schedule& schedule) {
  return schedule.name + " " + schedule.family + " " + schedule.parameters;
}

std::string_view kernel_set() {
  return generated_kernel_set;
}

int64_t parameter(const Schedule& schedule, std::string_view name) {
  for (const std::string& define : split(schedule.parameters, " ")) {
    const Strings sides = split(define, "=");
    if (sides.at(0) == name) return parse_count(sides.at(1)).value();
  }
  throw std::logic_error(schedule.name + " has no parameter " + std::string(name));
}

Precision precision_of(const Schedule& schedule) {
  return real_bytes(schedule) == 8 ? Precision::f64 : Precision::f32;
}

int64_t real_bytes(const Schedule& schedule) {
  return contains(split(schedule.parameters, " "), "REAL_BYTES=8") ? 8 : 4;
}

uint32_t group_size(const Schedule& schedule) {
  if (schedule.family == "packed") return 1;
  return static_cast<uint32_t>(
      parameter(schedule, "TILE_ROWS") / parameter(schedule, "THREAD_ROWS") *
      parameter(schedule, "TILE_COLS") / parameter(schedule, "THREAD_COLS"));
}

std::vector<const Schedule*> rank_schedules(const DeviceClaims& device, const Product& product,
                                            Precision precision) {
  std::vector<std::pair<double, const Schedule*>> costs;
  for (const Schedule& schedule : all_schedules()) {
    if (precision != precision_of(schedule)) continue;
    if (schedule.family == "packed") {
      const int64_t width = parameter(schedule, "VECTOR_WIDTH") * real_bytes(schedule) / 4;
      if (width <= device.vector_width) costs.emplace_back(-static_cast<double>(width), &schedule);
    } else if (device.vector_width == 0 && group_size(schedule) <= device.max_group_size &&
               local_bytes(schedule) <= device.local_memory_bytes) {
      costs.emplace_back(tiled_cost(schedule, device, product), &schedule);
    }
  }
  std::ranges::sort(costs);
  std::vector<const Schedule*> ranked;
  ranked.reserve(costs.size());
  for (const auto& entry : costs) ranked.push_back(entry.second);
  return ranked;
}

Tiling choose_tiling(const Schedule& schedule, const DeviceClaims& device, const Product& product) {
  const int64_t tiles = divide_up(product.rows, parameter(schedule, "TILE_ROWS")) *
                        divide_up(product.cols, parameter(schedule, "TILE_COLS"));
  const int64_t room = units_to_fill(device) * threads_to_fill_unit / group_size(schedule);
  const int64_t parts =
      std::clamp<int64_t>(std::min(room / tiles, product.depth / min_part_depth), 1, max_parts);
  const int64_t slabs = divide_up(product.depth, parameter(schedule, "TILE_DEPTH"));
  return {tiles, std::max(parts, divide_up(slabs, longest_loop(device)))};
}

// The other half is for the kernel's other loops.
int64_t longest_loop(const DeviceClaims& device) {
  return device.max_loop_steps == 0 ? INT32_MAX : divide_up(device.max_loop_steps, 2);
}

}  // namespace flopcheck
