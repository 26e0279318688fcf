// How much one series' speed changed, and how far that figure can be trusted. All in logarithms.
#pragma once

#include <vector>

#include "bench/compare/runs/speed_change.hpp"

namespace flopcheck {

struct Shift {
  double value = 0;
  Variance before, after;   // From the rounds of each side.
  double between_runs = 0;  // The variance that rounds do not show.
};

// Chance moves the shift further than this, in one given direction, with the probability `tail`.
double margin_of(const Shift& shift, double tail);

struct SeriesShift {
  const SpeedPair* pair;
  Shift shift;
  double before = 0, after = 0;  // The rates as they were measured.
  bool by_reference = false;
  bool paired = false;  // Its reference is the other side of a `try`.
  bool has_interval = false;
  Reason only_gross = Reason::none;  // Why only a very large change can be believed.
  // Only the later run is disturbed, and more rounds may cure that.
  bool needs_quiet_rounds = false;
};

// Chooses for each series what its two sides can be compared by.
std::vector<SeriesShift> shifts_of(const DeviceRun& device, const std::vector<SpeedPair>& pairs,
                                   const SpeedTest& test);

}  // namespace flopcheck
