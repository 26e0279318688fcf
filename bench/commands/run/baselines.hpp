// What `run` decides from its baselines, and about itself as a baseline.
#pragma once

#include "bench/commands/examination.hpp"
#include "bench/compare/runs/compare.hpp"

namespace flopcheck {

// A judged run with its smallest losses, and with a warning if it was disturbed.
[[nodiscard]] StoredRun judge_as_baseline(StoredRun run, const Strings& ignored_codes);

// Losses under the threshold can add up, so `--baseline last` also compares each device with its
// earliest run, and adds the losses found. `earlier` are healthy runs, the newest first. Runs
// before one that accepted a loss do not count.
void add_gradual_losses(const std::vector<StoredRun>& earlier, const StoredRun& after,
                        const ComparePolicy& policy, Comparison& comparison);

// The cases that were ok in the baseline, for a run that names none of its own.
Suite suite_of_baseline(const std::vector<StoredRun>& baseline);

// Makes each target attempt what was ok on it in the baseline. With `own_cases`, only among the
// suite's cases.
void require_baseline_cases(std::vector<Target>& targets, const std::vector<StoredRun>& baseline,
                            const RunHeader& run, const Examination& examination, Match match,
                            bool own_cases);

}  // namespace flopcheck
