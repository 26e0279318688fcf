// Finds the run that a host's newest one is best compared with, when nobody has named a baseline.
#pragma once

#include <span>

#include "bench/compare/runs/pairing.hpp"
#include "bench/results/archive.hpp"

namespace flopcheck {

// Of these runs, the oldest first, the last that has another driver than the last of all. A burn
// has other cases than an ordinary run, so only runs of the same kind count.
std::optional<size_t> run_before_driver_change(const Archive& archive, std::span<const size_t> runs,
                                               Match match);

}  // namespace flopcheck
