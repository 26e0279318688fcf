// What a burn adds to the rules that judge every run.
#pragma once

#include "bench/verdict/catalog.hpp"
#include "bench/verdict/fall.hpp"

namespace flopcheck {

// The power limit alone has lowered its clock, and the clock explains the fall.
bool settled_at_power_limit(const Burn& burn, const Fall& fall);

// Of the row's last half; 0 if the device has no such row.
double sustained_gflops(const DeviceRun& device, const std::string& implementation);

// Heat or a power brake, in enough of the readings.
std::optional<Diagnosis> throttling_in_burn(const DeviceRun& device);

}  // namespace flopcheck
