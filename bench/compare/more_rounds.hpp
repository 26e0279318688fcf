// Which series deserve more rounds than the suite gives them.
#pragma once

#include "bench/compare/runs/comparison.hpp"
#include "bench/results/run.hpp"

namespace flopcheck {

struct RoundPolicy {
  double spare_time = 0;  // For noisy series, as a share of the time of the suite's rounds.
  // The run so far against its baseline. Empty if it has none.
  std::function<Comparison(const Measurements&)> compare;
  // The ids of the GPUs that seem too slow so far. It may be empty.
  std::function<Strings(const Measurements&)> slow_devices;
  bool has_budget = false;  // If so, only --budget limits the time for deciding.
  size_t first_device = 0;  // In `try`, the first device of the candidate's side.
};

// Plans more rounds in this order: a GPU that seems slow, measured alone; a fall in speed; noisy
// series, within the spare time; series that the comparison leaves undecided.
class RoundPlanner {
 public:
  explicit RoundPlanner(RoundPolicy policy) : policy_(std::move(policy)) {}

  // Returns no rows when the run is done.
  MoreRounds next(const Measurements& run, double now_s);

 private:
  MoreRounds next_look(const Measurements& run, double now_s);

  RoundPolicy policy_;
  int rechecks_ = 0;
  size_t follow_ups_ = 0;
  int looks_ = 0;
  std::optional<double> deadline_s_;
};

}  // namespace flopcheck
