// Many hosts, each compared with those that have the same hardware.
#pragma once

#include "bench/base/names.hpp"
#include "bench/results/run.hpp"

namespace flopcheck {

struct FleetDevice {
  std::string host, id, driver, driver_version;
  std::optional<double> to_group;     // Its speed over that of the group's healthy devices.
  std::optional<double> to_baseline;  // And over its own earlier speed.
  bool slow = false;
  Claims claims;
};

struct HardwareGroup {
  std::string name;
  std::vector<FleetDevice> devices;
};

// From the mildest to the worst.
enum class HostState { healthy, other_driver, inconclusive, left_behind, slow, missing, faulty };

constexpr auto names_of(HostState /*any*/) {
  return std::array{"healthy", "other_driver", "inconclusive", "left_behind",
                    "slow",    "missing",      "faulty"};
}

struct FleetHost {
  HostState state = HostState::healthy;
  std::string run_id, timestamp;
  Strings findings;  // The codes of those that name it.
};

struct HostsFinding {
  Finding finding;
  Strings hosts;
};

struct Fleet {
  std::map<std::string, FleetHost> hosts;
  std::vector<HardwareGroup> groups;  // The largest first.
  std::vector<Finding> findings;
  Verdict verdict;
};

// How many of the group's devices have each version of its driver.
std::map<std::string, size_t> versions_in(const HardwareGroup& group);

// "9998 healthy, 2 slow"
std::string tally_text(const Fleet& fleet);

}  // namespace flopcheck
