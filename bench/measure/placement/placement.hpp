// Where a device does its work, from the signals of the fallback test.
#pragma once

#include "bench/model/placement.hpp"

namespace flopcheck {

// Below this share of a CPU, short readings are mostly the scheduler's doing.
inline constexpr double starved_cpu_share = 0.8;

// The worker's CPU time is so low, or so high, that a reading beside busy threads can decide.
bool needs_test_under_load(const PlacementSignals& signals);

// Either answer needs evidence for it. Without any, it is `unknown`.
RunsOn classify(const PlacementSignals& signals);

}  // namespace flopcheck
