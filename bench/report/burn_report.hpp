// What a burn adds to the report of a run.
#pragma once

#include "bench/results/run.hpp"

namespace flopcheck {

// A few sentences on the launches, the memory and the sensors.
std::string burn_summary(const Burn& burn);

// The device's line while the burn goes on.
std::string burn_status(const DeviceRun& device, const std::string& time_left);

}  // namespace flopcheck
