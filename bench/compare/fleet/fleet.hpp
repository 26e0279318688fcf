// Many hosts, each compared with those that have the same hardware.
#pragma once

#include <set>

#include "bench/results/archive.hpp"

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
  Strings findings;  // The codes of the findings that name the host.

  bool needs_attention() const { return state >= HostState::inconclusive; }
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

// "580.65 (9990), 570.12 (10)"
std::string versions_text(const HardwareGroup& group);
// "9998 healthy, 2 slow"
std::string tally_text(const Fleet& fleet);

struct FleetPolicy {
  std::optional<double> threshold;  // As a share; nothing for the defaults.
  const Archive* baseline = nullptr;
  Strings expected_hosts;
  Strings expected_drivers;
  Strings ignored_codes;
};

// `findings` are those from reading the files.
Fleet judge_fleet(const Archive& archive, const FleetPolicy& policy, std::vector<Finding> findings);

// A host's name without its domain.
std::string short_name(const std::string& name);

// "node1" and "node1.example.org" are one host, and "node1.a" and "node1.b" are two.
class KnownHosts {
 public:
  explicit KnownHosts(const Archive& archive);
  bool has(const std::string& name) const;
  // Matches the whole name, even one with unusual characters.
  bool is_named(const std::string& name) const { return whole_.contains(lower_case(name)); }

 private:
  std::set<std::string> whole_, shortened_;
};

}  // namespace flopcheck
