// The table of workloads, and the cases that name them.
#pragma once

#include "bench/workloads/schedule.hpp"
#include "bench/workloads/tolerance.hpp"

namespace flopcheck {

using PlanFunction = Plan (*)(const Case& what, const Schedule& schedule,
                              const DeviceClaims& device);

// CMake finds each NAME/traits.cpp in this folder, which must define
// `std::vector<Workload> flopcheck::NAME::workloads()`.
struct Workload {
  std::string_view name;
  std::string_view legend;  // One name for each size: "MxNxK".
  Unit unit = Unit::gflops;
  Demand (*demand)(const Case& what);
  // The product that decides the schedule. The default is a large one.
  Product (*product)(const Shape& shape) = [](const Shape&) { return Product{4096, 4096, 4096}; };
  // The kernel families that have it.
  std::map<std::string, PlanFunction> plans;
  // Those that a case may name. The first is the default.
  std::vector<Precision> precisions = {Precision::f32};
  // Null if no library has this operation.
  Plan (*library_plan)(const Case& what, const DeviceClaims& device) = nullptr;
  // Null for a probe, whose plan gives the exact output.
  Checker (*reference)(const Shape& shape, Precision precision, Rounding rounding) = nullptr;
  // How many of a plan's first inputs are new for each use. The others are weights.
  size_t streamed_inputs = 0;
  // The plans for these shapes go into `kernel_rev`. They should cover each way to divide the work.
  std::vector<Shape> sample_shapes;
  int64_t default_size = 0;  // For a case that gives none; 0 if it must.
};

// Small, skinny, ragged and large.
inline const std::vector<Shape> three_size_samples = {
    {32, 32, 32},     {1, 512, 512},     {18, 256, 256},    {1760, 16, 1760},
    {16, 1760, 1760}, {1023, 1025, 511}, {4096, 4096, 4096}};

// The largest size of one dimension.
inline constexpr int64_t max_dimension = 1 << 24;

// Probes come last.
std::span<const Workload> all_workloads();
const Workload& workload_of(const Case& what);

inline Plan portable_plan(const Case& what, const Schedule& schedule, const DeviceClaims& device) {
  return workload_of(what).plans.at(schedule.family)(what, schedule, device);
}

inline Demand demand_of(const Case& what) {
  return workload_of(what).demand(what);
}

inline double operation_count(const Case& what) {
  return demand_of(what).operations;
}

// Throws a UsageError that names the cause.
Case parse_case(std::string_view text);

// False for a check, and for a case from another release's file that this one cannot run.
bool is_known_case(const Case& what);

}  // namespace flopcheck
