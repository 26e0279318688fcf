#pragma once

#include "bench/results/run.hpp"

namespace flopcheck {

// One figure for each thing that was sampled over the time of a burn. Empty for any other run.
std::string burn_charts(const DeviceRun& device);

}  // namespace flopcheck
