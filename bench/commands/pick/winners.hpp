#pragma once

#include "bench/commands/pick/rank.hpp"

namespace flopcheck {

// Picks the fastest free GPUs, then the least taken ones. The CPU wins only by its speed, and never
// because a GPU is busy.
Ranking choose_winners(Ranking ranking, const Job& job);

// The ids of the GPUs that other programs have, or had when they were measured.
Strings busy_devices(const Ranking& ranking);

}  // namespace flopcheck
