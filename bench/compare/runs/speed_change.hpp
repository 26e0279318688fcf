// The statistics of one device: did its speed change by more than noise and more than matters?
#pragma once

#include "bench/compare/runs/comparison.hpp"
#include "bench/results/run.hpp"

namespace flopcheck {

// A run may be compared this many times while rounds are added. Each comparison gets an equal part
// of the allowed false alarms, so stopping early cannot raise their rate.
inline constexpr int max_looks = 5;

// Where noise cannot be measured, only a halving counts.
inline constexpr double gross_ratio = 0.5;
// One round of a GPU detects this ratio 19 times in 20, at its assumed noise.
inline constexpr double single_gpu_round_ratio = 0.8;
// On a busy host, a driver that waits for its slowest thread can lose far more than half.
inline constexpr double disturbed_gross_ratio = 0.125;

// Keeps the wanted values, unless there is none.
template <typename Value, typename Wanted>
void prefer(std::vector<Value>& values, const Wanted& wanted) {
  if (std::ranges::any_of(values, wanted)) std::erase_if(values, std::not_fn(wanted));
}

struct SpeedTest {
  double threshold = 0;  // As a share.
  size_t tests = 1;      // How many series and devices share the allowance for false alarms.
  // The baseline as a reference, if the runs are of one `try`.
  std::optional<Reference> other_side;
  bool knows_references = true;      // False for files that have lost their `extra`.
  std::optional<double> host_ratio;  // Of the host's own speed.
};

// Every result is ok, and each of `before` is from a run of its own.
struct SpeedPair {
  std::vector<const Result*> before;
  const Result* after = nullptr;
  SeriesChange* series = nullptr;
};

// Sets each series' ratio, change and reason. Returns nothing if none can be compared finely.
std::optional<DeviceRatio> judge_speeds(const DeviceRun& device,
                                        const std::vector<SpeedPair>& pairs, const SpeedTest& test);

// How much the speed of one series changed, and the uncertainty of that. All in logarithms.
struct Shift {
  double value = 0;
  Variance before, after;   // From the rounds of each side.
  double between_runs = 0;  // The variance that rounds do not show.
};

// Chance moves the shift further than this, in one given direction, with the probability `tail`.
double margin_of(const Shift& shift, double tail);

struct SeriesShift {
  const SpeedPair* pair;
  Shift shift;
  double before = 0, after = 0;  // The rates as they were measured.
  bool by_reference = false;
  bool paired = false;  // The reference is the other side of a `try`.
  bool has_interval = false;
  Reason only_gross = Reason::none;  // Why only a very large change can be believed.
  // Only the later run is disturbed, and more rounds may cure that.
  bool needs_quiet_rounds = false;
};

// Chooses for each series what its two sides can be compared by.
std::vector<SeriesShift> shifts_of(const DeviceRun& device, const std::vector<SpeedPair>& pairs,
                                   const SpeedTest& test);

}  // namespace flopcheck
