// What follows from all the runs of one host together.
#pragma once

#include "bench/compare/runs/compare.hpp"
#include "bench/results/archive.hpp"
#include "bench/results/reading/selection.hpp"

namespace flopcheck {

// In the order of their names.
std::vector<std::vector<size_t>> runs_of_each_host(const Archive& archive);

// The newest of a host's runs, with its verdict. `runs` are the oldest first. A device that has
// vanished since an earlier run is added, with a finding and with all its series failed. With
// Match::model, the earlier runs are not used.
StoredRun newest_run(const Archive& archive, std::span<const size_t> runs,
                     Match match = Match::device);

// The last run whose driver differs from the newest run's. `runs` are the oldest first. A burn has
// other cases than an ordinary run, so only runs of the same kind count.
std::optional<size_t> run_before_driver_change(const Archive& archive, std::span<const size_t> runs,
                                               Match match);

// The first chosen run, with the faults of its host's other runs that are still open.
StoredRun with_open_faults(ChosenRuns chosen);

}  // namespace flopcheck
