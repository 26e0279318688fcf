// Which schedule a case gets, from the device's limits and from what its compiler reports.
#pragma once

#include "bench/children/worker/plugin.hpp"

namespace flopcheck {

// The schedules that fit the device, in the order in which to try them. Where the compiler of a GPU
// runs out of registers for the best one, a schedule with fewer sums for each thread goes first.
std::vector<const Schedule*> schedules_to_try(const OpenDevice& device, const Case& what);

}  // namespace flopcheck
