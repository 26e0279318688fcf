#include <fmt/format.h>

#include "bench/workloads/families/matrix.hpp"
#include "bench/workloads/families/tiled.hpp"
#include "bench/workloads/inputs.hpp"
#include "bench/workloads/probes/probes.hpp"

namespace flopcheck::probes {
namespace {

constexpr int64_t mebi = 1 << 20;
constexpr int64_t floats_in_mib = mebi / sizeof(float);

// A GPU's multiprocessor wants 1024 threads, and a CPU some groups to even out unequal cores.
constexpr int64_t groups_for_unit = 4;
// The sum of a lane's chains stays under 2^24, where a float still counts exactly.
constexpr int64_t max_steps = 1 << 18;
// CHAINS in kernels/tiled/probes.cl, and what plugin.h gives for a library.
constexpr int64_t tiled_chains = 16;
constexpr int64_t library_chains = 12;
constexpr int64_t library_vector_bytes = 64;

// Matrix units may cut bits off a sum, and those under this are still exact.
constexpr int64_t max_mma_depth = 1 << 22;

constexpr double last_bit_of_one = 0x1p-23;

// Each step adds one to each chain, so the sums count the steps that were really taken. A
// group has `chains` chains in each of its `lanes`.
Plan chains_plan(const char* kernel, const Case& what, int64_t lanes, int64_t chains,
                 const DeviceClaims& device) {
  const int64_t all_steps = divide_up(what.shape.at(0) * mebi, lanes * chains);
  const int64_t groups = round_up(divide_up(all_steps, std::min(max_steps, longest_loop(device))),
                                  groups_for_unit * units_to_fill(device));
  const int64_t steps = divide_up(all_steps, groups);
  Plan plan{info(what.precision).sum};
  const Argument terms = plan.add(Role::input, 2 + lanes, fill_with([](int64_t index) {
                                    return static_cast<double>(index < 2 ? 1 : index - 2);
                                  }));
  const int64_t starts = chains * (chains - 1) / 2;
  const Argument sums =
      plan.add(Role::output, groups * lanes, fill_with([=](int64_t index) {
                 return static_cast<double>(chains * (index % lanes + steps) + starts);
               }));
  plan.launches = {{kernel, {scalar(steps), terms, sums}, groups}};
  plan.operations = 2 * static_cast<double>(groups * lanes * chains * steps);
  plan.split = fmt::format("groups={} steps={}", groups, steps);
  return plan;
}

Plan copy_plan(const Shape& shape, Copy direction) {
  Plan plan;
  // A prime period, so that no page or chunk can stand in for another.
  plan.add(direction == Copy::to_device ? Role::output : Role::input, shape.at(0) * floats_in_mib,
           fill_with([](int64_t index) { return static_cast<double>(index % 16777213); }));
  plan.copy = direction;
  return plan;
}

// Every count here is a power of two, and a group's rows are a multiple of 8. In each row, each
// of the group's `lanes` reads `together` floats.
Plan memory_plan(const char* kernel, const Case& what, int64_t lanes, int64_t together,
                 const DeviceClaims& device) {
  const int64_t count = what.shape.at(0) * floats_in_mib;
  const int64_t row = lanes * together;
  const auto share = static_cast<uint64_t>(count / (groups_for_unit * units_to_fill(device)));
  const int64_t part =
      std::clamp(static_cast<int64_t>(std::bit_floor(share)), 8 * row, floats_in_mib);
  const int64_t rows = part / row;
  const auto shift = [](int64_t power) { return std::countr_zero(static_cast<uint64_t>(power)); };

  // Each sum takes turns between a value just over 1 and -1. It then stays exact to the last bit of
  // a float, so that no bit of any value can change unnoticed.
  const int sign_shift = together == 1 ? shift(row) : 0;
  Plan plan;
  const Argument values =
      plan.add(Role::input, count,
               fill_with([group = shift(part), line = shift(row), lane = shift(together), lanes,
                          sign_shift](int64_t at) {
                 const int64_t own = ((at >> group) + (at >> lane & (lanes - 1))) & 7;
                 const auto excess = static_cast<double>((at >> (line + 1) & 3) + own + 1);
                 return (at >> sign_shift & 1) == 0 ? 1 + excess * last_bit_of_one : -1;
               }));
  const Argument sums =
      plan.add(Role::output, count / part * lanes, fill_with([=](int64_t at) {
                 const auto own = static_cast<double>((at / lanes + at % lanes) & 7);
                 return 0.5 * static_cast<double>(together * rows) * (2.5 + own) * last_bit_of_one;
               }));
  plan.launches = {{kernel, {scalar(rows), values, sums}, count / part}};
  plan.split = fmt::format("groups={}", count / part);
  return plan;
}

}  // namespace

Plan fma_packed_plan(const Case& what, const Schedule& schedule, const DeviceClaims& device) {
  return chains_plan("fma_packed", what, parameter(schedule, "VECTOR_WIDTH"),
                     schedule.traits->sums_per_thread(schedule), device);
}

Plan fma_tiled_plan(const Case& what, const Schedule& schedule, const DeviceClaims& device) {
  return chains_plan("fma_tiled", what, threads_per_tile(schedule), tiled_chains, device);
}

Plan fma_library_plan(const Case& what, const DeviceClaims& device) {
  const int64_t lanes = library_vector_bytes / real_bytes_of(what.precision);
  Plan plan = chains_plan("fma", what, lanes, library_chains, device);
  Launch& call = plan.launches[0];
  call.arguments.insert(call.arguments.begin() + 1, scalar(call.groups));
  return plan;
}

// The inputs are 0 and 1, which every kind of unit adds exactly. Each row of the tile's A and B has
// the bits of a number of its own, so a sum counts the bits that two such numbers share.
Plan mma_plan(const Case& what, const Schedule& schedule, const DeviceClaims& device) {
  const auto [rows, cols, slab] = tile_of(schedule);
  const int64_t slabs = divide_up(what.shape.at(0) * mebi, rows * cols * slab);
  const int64_t groups =
      round_up(divide_up(slabs, std::min(max_mma_depth / slab, longest_loop(device))),
               resident_groups(schedule, device));
  const int64_t depth = divide_up(slabs, groups) * slab;
  const auto bits_of = [](int64_t row) { return static_cast<uint64_t>(row * 37 % 255 + 1); };
  Plan plan;
  const Argument operands = plan.add(Role::input, (rows + cols) * 8, fill_with([=](int64_t at) {
                                       return static_cast<double>(bits_of(at / 8) >> at % 8 & 1U);
                                     }),
                                     info(what.precision).input);
  std::vector<double> tile(rows * cols);
  for (int64_t at = 0; at < rows * cols; ++at)
    tile[at] = static_cast<double>(depth) / 8 *
               std::popcount(bits_of(at / cols) & bits_of(rows + at % cols));
  const Argument sums = plan.add(Role::output, groups * rows * cols,
                                 [tile](int64_t offset, std::span<double> values) {
                                   size_t at = offset % tile.size();
                                   for (double& value : values) {
                                     value = tile[at];
                                     at = at + 1 < tile.size() ? at + 1 : 0;
                                   }
                                 });
  plan.launches = {{"mma_matrix", {scalar(depth), operands, sums}, groups}};
  plan.operations = 2 * static_cast<double>(groups * rows * cols * depth);
  plan.split = fmt::format("groups={} depth={}", groups, depth);
  return plan;
}

Plan memory_packed_plan(const Case& what, const Schedule& schedule, const DeviceClaims& device) {
  return memory_plan("memory_packed", what, parameter(schedule, "VECTOR_WIDTH"), 1, device);
}

Plan memory_tiled_plan(const Case& what, const Schedule& schedule, const DeviceClaims& device) {
  return memory_plan("memory_tiled", what, threads_per_tile(schedule), 4, device);
}

Plan upload_plan(const Case& what, const Schedule& /*schedule*/, const DeviceClaims& /*device*/) {
  return copy_plan(what.shape, Copy::to_device);
}

Plan download_plan(const Case& what, const Schedule& /*schedule*/, const DeviceClaims& /*device*/) {
  return copy_plan(what.shape, Copy::to_host);
}

Plan launch_plan(const Case& what, const Schedule& schedule, const DeviceClaims& /*device*/) {
  const int64_t groups = what.shape.at(0);
  Plan plan;
  const Argument marks =
      plan.add(Role::output, groups,
               fill_with([](int64_t group) { return static_cast<double>(1 + group); }));
  plan.launches = {{"launch_" + schedule.family, {scalar(1), marks}, groups}};
  return plan;
}

}  // namespace flopcheck::probes
