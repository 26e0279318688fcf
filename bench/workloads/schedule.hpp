// The table of schedules, and how one is chosen for a case.
#pragma once

#include <span>

#include "bench/model/case.hpp"
#include "bench/model/device.hpp"

namespace flopcheck {

struct Schedule;

// The matrix product that takes most of a case's time.
struct Product {
  int64_t rows, cols, depth;
};

// What the schedules of one folder in kernels/ have in common. families/NAME.cpp defines
// NAME_family.
struct KernelFamily {
  uint32_t (*group_size)(const Schedule& schedule);
  // How many sums, or other words, a thread keeps in registers.
  int64_t (*sums_per_thread)(const Schedule& schedule);
  // The schedule with the lowest cost is tried first. Nothing if the device cannot run it.
  std::optional<double> (*cost)(const Schedule& schedule, const DeviceClaims& device,
                                const Product& product);
};

// One line of kernels/schedules.txt.
struct Schedule {
  std::string name;
  std::string family;
  std::string parameters;
  const char* source;
  const KernelFamily* traits;
};

std::span<const Schedule> all_schedules();
// For trying parameters that are not in the table. Throws an unsupported Failure for a bad line.
Schedule parse_schedule(const std::string& line);
std::string schedule_line(const Schedule& schedule);
// Changes whenever any kernel, schedule or launch plan does.
std::string_view kernel_set();

int64_t parameter(const Schedule& schedule, std::string_view name);
Precision precision_of(const Schedule& schedule);

// The size of the kernels' `real`, in which they make their sums.
inline int64_t real_bytes(const Schedule& schedule) {
  return real_bytes_of(precision_of(schedule));
}

// The schedules that have this precision and fit the device's limits, best first. The order
// depends on nothing measured.
std::vector<const Schedule*> rank_schedules(const DeviceClaims& device, const Product& product,
                                            Precision precision = Precision::f32);

// The most steps that a plan may give a kernel's main loop.
int64_t longest_loop(const DeviceClaims& device);

constexpr int64_t divide_up(int64_t a, int64_t b) {
  return (a + b - 1) / b;
}
constexpr int64_t round_up(int64_t a, int64_t b) {
  return divide_up(a, b) * b;
}

}  // namespace flopcheck
