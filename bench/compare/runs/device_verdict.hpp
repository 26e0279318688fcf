// From the changes of one device's series to its findings.
#pragma once

#include <vector>

#include "bench/compare/runs/series.hpp"

namespace flopcheck {

struct Strictness {
  // The user named one, and so wants more than a search for gross losses.
  bool own_threshold = false;
  // The comparison has nothing but the CPU plugin's own kernels to go by.
  bool only_native = false;
};

std::vector<Finding> judge_device_change(const StoredRun& run, const DeviceRun& device,
                                         const DeviceChange& change, const Strictness& strictness);

}  // namespace flopcheck
