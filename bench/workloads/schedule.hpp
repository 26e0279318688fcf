// The table of schedules, and how one is chosen and laid over a case.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "bench/model/case.hpp"
#include "bench/model/device.hpp"

namespace flopcheck {

// One line of kernels/schedules.txt.
struct Schedule {
  std::string name;
  std::string family;
  std::string parameters;
  const char* source;
};

std::span<const Schedule> all_schedules();
// For trying parameters that are not in the table. Throws an unsupported Failure for a bad line.
Schedule parse_schedule(const std::string& line);
std::string schedule_line(const Schedule& schedule);
// Changes whenever any kernel, schedule or launch plan does.
std::string_view kernel_set();

int64_t parameter(const Schedule& schedule, std::string_view name);
int64_t real_bytes(const Schedule& schedule);
Precision precision_of(const Schedule& schedule);
uint32_t group_size(const Schedule& schedule);

// The matrix product at the heart of a case.
struct Product {
  int64_t rows, cols, depth;
};

// The schedules that fit the device's limits, best first. The choice depends on nothing measured.
std::vector<const Schedule*> rank_schedules(const DeviceClaims& device, const Product& product,
                                            Precision precision = Precision::f32);

// For the tiled family: the tiles of the output, and into how many parts the depth is split.
struct Tiling {
  int64_t tiles, parts;
};
Tiling choose_tiling(const Schedule& schedule, const DeviceClaims& device, const Product& product);

// The most steps that a plan may give a kernel's main loop.
int64_t longest_loop(const DeviceClaims& device);

constexpr int64_t divide_up(int64_t a, int64_t b) {
  return (a + b - 1) / b;
}
constexpr int64_t round_up(int64_t a, int64_t b) {
  return divide_up(a, b) * b;
}

}  // namespace flopcheck
