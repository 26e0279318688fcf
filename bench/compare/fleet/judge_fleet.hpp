// From the newest run of each host to those that are faulty, slow, missing or on another driver.
#pragma once

#include "bench/compare/fleet/fleet.hpp"
#include "bench/results/archive.hpp"

namespace flopcheck {

struct FleetPolicy {
  std::optional<double> threshold;  // As a share; nothing for the defaults.
  const Archive* baseline = nullptr;
  Strings expected_hosts;
  Strings expected_drivers;
  Strings ignored_codes;
};

// `findings` are those of the reading.
Fleet judge_fleet(const Archive& archive, const FleetPolicy& policy, std::vector<Finding> findings);

}  // namespace flopcheck
