// The table of workloads, and the cases that name them.
#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "bench/model/case.hpp"
#include "bench/model/sample.hpp"
#include "bench/workloads/plan.hpp"
#include "bench/workloads/schedule.hpp"
#include "bench/workloads/traits.hpp"

namespace flopcheck {

// Reads part of a plan's output buffer number `output`, counting outputs alone.
using ReadOutput = std::function<void(size_t output, int64_t offset, std::span<double> values)>;
// Holds the right answer, and can judge any number of outputs against it.
using Checker = std::function<Verification(const ReadOutput& read)>;

struct Workload {
  std::string_view name;
  std::string_view legend;                 // The dimensions: "MxNxK".
  Product (*product)(const Shape& shape);  // It decides the schedule.
  Plan (*portable_plan)(const Shape& shape, const Schedule& schedule, const DeviceClaims& device);
  // Null if no library has this operation.
  Plan (*library_plan)(const Case& what, const DeviceClaims& device) = nullptr;
  // Null for a probe, whose plan says what must come out.
  Checker (*reference)(const Shape& shape, Precision precision) = nullptr;
  // How many of the library plan's first inputs are new for each use. The others are weights.
  size_t streamed_inputs = 0;
  // A probe's demand for each unit of its size, and its size if the case gives none.
  Demand unit_demand{};
  int64_t default_size = 0;
};

// The largest size of one dimension.
inline constexpr int64_t max_dimension = 1 << 24;

std::span<const Workload> all_workloads();
const Workload& workload_of(const Case& what);

Demand demand_of(const Case& what);

inline double operation_count(const Case& what) {
  return demand_of(what).operations;
}

// Throws a UsageError that names the cause.
Case parse_case(std::string_view text);

// False for a check, and for a case from another release's file that this one cannot run.
bool is_known_case(const Case& what);

}  // namespace flopcheck
