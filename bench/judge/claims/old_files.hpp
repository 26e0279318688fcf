// Results files of release 0.1.0 have no claims, and passed much that was only warned of.
#pragma once

#include "bench/results/run.hpp"

namespace flopcheck {

// Works out such a run's proofs and doubts from its rows and findings. Any other run stays as it
// is.
void add_claims_to_old_run(StoredRun& run);

}  // namespace flopcheck
