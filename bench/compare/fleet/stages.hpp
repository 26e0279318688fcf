// The stages of judge_fleet().
#pragma once

#include <cmath>

#include "bench/compare/fleet/fleet.hpp"
#include "bench/compare/runs/comparison.hpp"
#include "bench/judge/speed/speed.hpp"

namespace flopcheck {

// Members that share a key measured the same work in the same way.
struct GroupSeries {
  std::string name;
  double least_loss = 0;  // The share it must lose to count by itself.
  bool counts_for_device = false;
  std::vector<std::pair<size_t, Level>> members;
  // As measured. A busy host's level is an estimate, and may be higher.
  double fastest = -HUGE_VAL;
};

struct GroupResult {
  std::optional<double> ratio;  // Nothing if no other member shares a series.
  bool slow = false;
  std::string evidence;
  double slowest_case = 1;
};

inline Subject host_or_fleet(const Strings& hosts) {
  return hosts.size() == 1 ? host_named(hosts.front()) : the_fleet;
}

// How many standard deviations are beyond chance, for so many tests in one fleet.
double deviations_for(size_t tests);

// One entry for each of the group's members. `devices_in_fleet` share the chance of a false alarm.
std::vector<GroupResult> judge_within_group(const std::map<std::string, GroupSeries>& series,
                                            size_t members, double threshold,
                                            size_t devices_in_fleet);

inline constexpr size_t hosts_for_shared_loss = 3;
// A case that is this much slower than the rest is a problem of its own.
inline constexpr double own_case_loss = 0.25;

// Together, hosts show a loss that is within the noise of each. `shifts` are the logarithms of
// their devices' ratios, and `ratio` is that of all.
bool is_shared_loss(double ratio, const Numbers& shifts, size_t hosts,
                    std::optional<double> threshold);

// Compares each host with its own earlier run, and hosts with the same hardware together.
class FleetBaseline {
 public:
  // Without a baseline, a host's earlier run is its last one on another driver.
  FleetBaseline(const Archive& archive, const Archive* baseline, std::optional<double> threshold,
                size_t hosts);

  // Empty if the host has no earlier run. The findings about speed are held back for judge(), which
  // knows how much the whole group varies.
  Comparison compare(const StoredRun& run, std::span<const size_t> own_runs);

  // Marks the devices that are slower.
  std::vector<HostsFinding> judge(HardwareGroup& group) const;

 private:
  struct Suspicion {
    Finding finding;
    double worst_ratio;  // Among the device's series.
  };

  std::optional<StoredRun> earlier_run(const StoredRun& run, std::span<const size_t> own_runs);
  std::optional<HostsFinding> shared_loss(const std::string& group,
                                          const std::vector<FleetDevice*>& devices) const;

  const Archive& archive_;
  const Archive* baseline_;
  std::optional<double> threshold_;
  size_t hosts_;
  std::map<std::string, std::vector<size_t>> earlier_;
  std::map<std::pair<std::string, std::string>, Suspicion> suspicions_;  // By host and device.
};

// The slowest first.
std::vector<DriverSpeed> driver_speeds(const HardwareGroup& group, std::optional<double> threshold);
// The device is about as slow as the others on its driver, which is a slower one.
bool is_slow_with_driver(const FleetDevice& device, const HardwareGroup& group);

// A host's cards and CPUs, without their speeds. `findings` are all that it has.
std::vector<FleetCard> fleet_cards_of(const StoredRun& run, const std::vector<Finding>& findings);
// Gives each host's cards the speeds and the states that their groups have found.
void add_card_speeds(Fleet& fleet);

// The fleet's drivers, including those whose devices all failed and so are in no group.
struct FleetDrivers {
  Strings all, of_gpus;
};

// Each of `expected` is VERSION or DRIVER=VERSION. Throws a UsageError for an unknown driver.
std::vector<HostsFinding> judge_drivers(const std::vector<HardwareGroup>& groups,
                                        const Strings& expected, const FleetDrivers& drivers);

}  // namespace flopcheck
