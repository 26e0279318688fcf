#pragma once

#include "bench/compare/runs/comparison.hpp"
#include "bench/compare/runs/pairing.hpp"

namespace flopcheck {

// What changed around the numbers, since the newest run of the baseline.
std::vector<Difference> find_differences(const StoredRun& before, const StoredRun& after,
                                         const std::vector<DevicePair>& pairs);

}  // namespace flopcheck
