// What a burn adds to the rules that judge every run.
#pragma once

#include "bench/component/rule.hpp"
#include "bench/judge/speed/fall.hpp"

namespace flopcheck {

// Those that lasted to the end, and slow spells from which the device recovered. A fall that the
// default power limit explains is none.
std::vector<Fall> falls_in_burn(const DeviceRun& device);
double slow_time_s(const Burn& burn, const Fall& fall);

// Null if the device ran no such load.
const Result* load_row(const DeviceRun& device, Load load);
// Of the burn's last half.
double sustained_gflops(const Result& row);

// Heat or a power brake, in enough of the readings.
std::optional<Diagnosis> throttling_in_burn(const DeviceRun& device);

}  // namespace flopcheck
