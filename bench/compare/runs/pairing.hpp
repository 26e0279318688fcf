// Which device of a baseline is which device of a later run.
#pragma once

#include <string>
#include <vector>

#include "bench/results/run.hpp"

namespace flopcheck {

enum class Match { device, model };

struct DevicePair {
  // One from each baseline run that has it and, by model, one for each card. Empty if it is new.
  std::vector<const DeviceRun*> before;
  const DeviceRun* after = nullptr;  // Null if it is gone.
};

// A driver that listed no device has no pair.
std::vector<DevicePair> pair_devices(const std::vector<const StoredRun*>& before,
                                     const StoredRun& after, Match match);

}  // namespace flopcheck
