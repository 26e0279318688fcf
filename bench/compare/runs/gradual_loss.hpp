// Losses that are each under the threshold add up, so `--baseline last` also looks further back.
#pragma once

#include "bench/compare/runs/compare.hpp"

namespace flopcheck {

// Adds what a comparison with each device's earliest run finds slower. `earlier` are healthy runs,
// the newest first. Those before one that accepted a loss do not count.
void add_gradual_losses(const std::vector<StoredRun>& earlier, const StoredRun& after,
                        const ComparePolicy& policy, Comparison& comparison);

}  // namespace flopcheck
