// A speed that fell during a run, and had not come back when the run ended.
#pragma once

#include "bench/results/run.hpp"

namespace flopcheck {

// A card that warms up loses up to a fifth of its clock.
inline constexpr double fallen_ratio = 0.75;
// A fall that has held for this many rounds is no passing stall.
inline constexpr size_t lasting_rounds = 3;

struct RowFall {
  const Result* row;
  size_t rounds = 0;  // How many of its last rounds were slow; 0 if it did not fall.
  double ratio = 1;   // Their speed over that of the earlier ones.
};

// The cases of one implementation on one device, either with 16-bit inputs or without. They share a
// worker, and so fall together.
struct Fall {
  std::string implementation;
  std::vector<RowFall> rows;  // Those with enough rounds to tell. There is at least one.
  size_t rounds = 0;          // What more than half of the rows reach.
  double ratio = 1;
  // It runs on the host with no driver or no reference, so the fall may be the machine's.
  bool drifts = false;
  bool recovered = false;         // Only in a burn.
  std::vector<bool> slow_points;  // Likewise: for each of its points.
};

// Rounds that other programs disturbed prove no fall. At the end of a run they may hide its start.
enum class FallRounds { quiet, also_disturbed_last };

// One for each such group of cases, whether it fell or not.
std::vector<Fall> falls_of(const DeviceRun& device, FallRounds counted = FallRounds::quiet);

}  // namespace flopcheck
