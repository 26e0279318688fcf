#pragma once

#include <vector>

#include "bench/results/run.hpp"

namespace flopcheck {

// What one device's measurements show. Adds each finding's code to the rows that it concerns.
std::vector<Finding> judge_device(DeviceRun& device, const Run& run);

}  // namespace flopcheck
