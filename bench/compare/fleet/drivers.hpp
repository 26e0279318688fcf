// Which hosts are on another driver than those with the same hardware, or than they should be.
#pragma once

#include "bench/compare/fleet/fleet.hpp"

namespace flopcheck {

// Also those whose devices all failed, and so are in no group.
struct FleetDrivers {
  Strings all, of_gpus;
};

// Each of `expected` is VERSION or DRIVER=VERSION. Throws a UsageError for an unknown driver.
std::vector<HostsFinding> judge_drivers(const std::vector<HardwareGroup>& groups,
                                        const Strings& expected, const FleetDrivers& drivers);

}  // namespace flopcheck
