#pragma once

#include "bench/compare/runs/comparison.hpp"
#include "bench/compare/runs/pairing.hpp"
#include "bench/compare/runs/speed_change.hpp"

namespace flopcheck {

struct DeviceChange {
  std::vector<SeriesChange> series;  // Every one that either side has.
  std::optional<DeviceRatio> ratio;
};

DeviceChange compare_series(const DevicePair& pair, const Coverage& coverage, const SpeedTest& test,
                            bool one_kernel_set);

}  // namespace flopcheck
