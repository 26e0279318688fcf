// What the commands take from this host's kept runs, and add to them.
#pragma once

#include "bench/results/run.hpp"

namespace flopcheck {

// Nothing for a damaged file, so that a damaged kept run cannot stop a check.
std::optional<StoredRun> read_kept_run(const std::string& path);

// From the newest kept run that can be read. Empty if there is none.
std::vector<RememberedCard> recall_cards(const std::string& host);

// For `doctor` and `burn`: keeps the run, though not as a baseline, if its cards have changed.
void remember_cards(const StoredRun& run, const std::vector<RememberedCard>& earlier);

// The host's healthy kept runs that can be read, the newest first.
std::vector<StoredRun> recall_healthy_runs(const std::string& host);

}  // namespace flopcheck
