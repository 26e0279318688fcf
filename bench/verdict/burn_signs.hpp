// What a burn adds to the rules that judge every run.
#pragma once

#include "bench/verdict/catalog.hpp"
#include "bench/verdict/fall.hpp"

namespace flopcheck {

// The power limit has lowered its clock, and the clock explains the fall.
bool settled_at_power_limit(const Burn& burn, const Fall& fall);

// Null if the device ran no such load.
const Result* load_row(const DeviceRun& device, const std::string& implementation);
// Of the burn's last half.
double sustained_gflops(const Result& row);

// Heat or a power brake, in enough of the readings.
std::optional<Diagnosis> throttling_in_burn(const DeviceRun& device);

}  // namespace flopcheck
