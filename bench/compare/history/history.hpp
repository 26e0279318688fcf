// Each device's series through time, and where they stepped.
#pragma once

#include "bench/compare/runs/compare.hpp"
#include "bench/results/archive.hpp"

namespace flopcheck {

struct HistoryPoint {
  int64_t time;
  double level;  // The logarithm of the speed, which starts at 0 and is continuous across kernels.
};

struct HistorySeries {
  std::string name;
  bool of_probe = false;
  std::vector<HistoryPoint> points;
  bool judged = false;  // There are enough comparable runs.
};

enum class StepKind { slower, faster, failing, recovered };

constexpr auto names_of(StepKind /*any*/) {
  return std::array{"slower", "faster", "failing", "recovered"};
}

struct SeriesStep {
  Case what;
  std::string implementation;
  std::optional<Unit> unit;             // Nothing if it has only failed.
  std::optional<double> before, after;  // Raw medians.
  std::optional<double> ratio;          // Of speeds, against the CPU reference where there is one.
};

// The series of one device that stepped the same way at about the same run.
struct HistoryStep {
  int64_t time = 0;  // The time of the first run after the step.
  std::string run_id;
  StepKind kind = StepKind::slower;
  std::optional<double> ratio;  // The median.
  bool lasts = false;           // A loss that has not been recovered.
  std::vector<SeriesStep> series;
  std::vector<Difference> changes;  // What changed at the same time.
};

struct DriverChange {
  int64_t time;
  std::string version;
  bool judged = false;  // There are enough runs on both sides of it to show a step.
};

// One device of one host; or one model, with no host; or a host's CPU reference.
struct DeviceHistory {
  std::string host, id, name;
  size_t runs = 0;
  bool is_reference = false;
  std::string short_name;  // In its newest run.
  std::vector<HistorySeries> series;
  std::vector<HistoryStep> steps;
  std::vector<DriverChange> drivers;  // Each version from its first run.
  bool judged = false;                // There are enough runs to judge the present driver.
};

struct History {
  std::vector<DeviceHistory> devices;
  std::vector<Finding> findings;
  Verdict verdict;
};

// "slower 0.85x"
std::string step_text(const HistoryStep& step);
// "gemm:8x8x8, lstm:2x2x2 and 8 more"
std::string cases_text(const HistoryStep& step);
// "driver 570.1 -> 580.2", or that nothing recorded changed.
std::string changes_text(const HistoryStep& step);

struct HistoryPolicy {
  ComparePolicy comparing;
  int64_t since = 0;  // Earlier steps are left out.
  Strings ignored_codes;
};

// `runs` are the oldest first. `findings` are those from reading the files.
History judge_history(const Archive& archive, std::span<const size_t> runs,
                      const HistoryPolicy& policy, std::vector<Finding> findings);

}  // namespace flopcheck
