// Which identical cards did the same, so that a reader needs to see them only once.
#pragma once

#include "bench/results/run.hpp"

namespace flopcheck {

struct Likeness {
  std::string key;   // All that must be equal.
  double level = 0;  // The logarithm of a speed.
};

// Indices, in rising order.
using Block = std::vector<size_t>;

// Those with one key share a block, unless a gap in speed parts them. With `each_alone`, as for
// --verbose, none do. The blocks are in the order of their first members.
std::vector<Block> blocks_of(const std::vector<Likeness>& items, bool each_alone = false);

// Identical cards differ by up to about a tenth. One that has less than this share of its twins'
// speed on a case is named.
inline constexpr double far_behind = 0.85;

// What the faster of identical cards reach, even if most are slow. There is at least one speed.
double speed_of_faster(Numbers speeds);

using Twins = std::vector<const DeviceRun*>;

// Identical cards under one driver, with a similar speed and the same faults and warnings.
std::vector<Twins> twins_in(const StoredRun& run, bool each_alone = false);

// "cuda:0 to cuda:7"
std::string twins_text(const Twins& twins);

// The run's findings. Those that say the same of several cards get the same `cause`.
std::vector<Finding> findings_with_causes(const StoredRun& run);

}  // namespace flopcheck
