// What a host's other runs hold against the one that stands for it.
#pragma once

#include <span>

#include "bench/results/run_trace.hpp"

namespace flopcheck {

// A device's newest fault counts until a later test of the same kind, a burn or an ordinary run,
// clears it. Adds those of the other runs to this one. `traces` are the oldest first.
void add_open_faults(std::span<const RunTrace> traces, StoredRun& run);

// Adds a finding, unless there is no such run.
void add_future_runs(const Strings& timestamps, StoredRun& run);

}  // namespace flopcheck
