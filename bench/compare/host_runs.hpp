// What follows from all the runs of one host together.
#pragma once

#include <span>

#include "bench/compare/runs/compare.hpp"
#include "bench/judge/catalog.hpp"
#include "bench/results/archive.hpp"
#include "bench/results/reading/selection.hpp"

namespace flopcheck {

// The newest of a host's runs, which are given the oldest first, with its verdict. A device that an
// earlier one had and that has vanished is in it, with a finding and with each of its series
// failed.
StoredRun newest_run(const Archive& archive, std::span<const size_t> runs,
                     Match match = Match::device);

// Of these runs, the oldest first, the last that has another driver than the last of all. A burn
// has other cases than an ordinary run, so only runs of the same kind count.
std::optional<size_t> run_before_driver_change(const Archive& archive, std::span<const size_t> runs,
                                               Match match);

// The first chosen run, with what the traces of its host's other runs hold against it.
StoredRun with_open_faults(ChosenRuns chosen);

}  // namespace flopcheck
