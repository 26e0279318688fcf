#pragma once

#include <vector>

#include "bench/results/run.hpp"

namespace flopcheck {

// Adds the findings that one device's measurements give, and the rows that they concern.
void judge_device(const DeviceRun& device, const Run& run, Judgement& judgement);

}  // namespace flopcheck
