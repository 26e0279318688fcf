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
  std::string name;         // The short one.
  double slowest_case = 1;  // Against the group, if a case is slow.
};

// The devices of one group that have one version of its driver. The speeds are medians.
struct DriverSpeed {
  std::string version;
  size_t hosts = 0;
  std::optional<double> to_group, to_baseline;
  double slowest_case = 1;
  std::string loss;  // "0.88x the speed of 570.10"; empty if it has none.

  bool is_slower() const { return !loss.empty(); }
};

struct HardwareGroup {
  std::string name;
  std::vector<FleetDevice> devices;
  bool of_cards = false;
  std::string model;                 // As its driver spells it.
  std::vector<DriverSpeed> drivers;  // The slowest first.
};

// From the mildest to the worst.
enum class CardState { fine, doubted, slow_with_driver, slow, lost, faulty };

struct FleetCard {
  std::string id, name;
  CardState state = CardState::fine;
  bool is_cpu = false;
  Strings other_ids;  // Under other backends.
  // Against the same hardware or against its own past, whichever is lower.
  std::optional<double> speed;
  std::string loss;          // The words of a finding that stands for one or more lost cards.
  bool on_one_case = false;  // That is the speed of one case, which is far below the others.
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
  Strings findings;     // The codes of the findings that name the host.
  std::string problem;  // Its first fault or doubt, in words.
  std::vector<FleetCard> cards;
  Strings driver_versions;

  bool has_cards() const { return contains(cards, false, &FleetCard::is_cpu); }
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

// "Driver 580.65 runs at 0.88x the speed of 570.10 (H100, 40 hosts).", for each slower one.
Strings slower_driver_sentences(const Fleet& fleet);

using NamedHost = std::pair<const std::string, FleetHost>;

// A host with a problem of its own comes before those that share a slower driver.
std::vector<const NamedHost*> hosts_worst_first(const Fleet& fleet);
// Up to `most` with a problem, the worst first. The worst of each kind is among them. A problem
// with the driver, which many hosts share, counts only `with_drivers`.
std::vector<const NamedHost*> outlying_hosts(const Fleet& fleet, size_t most, bool with_drivers);
// "cuda:3 at 0.61x", "lost 1 of 8 cards"; empty if there is nothing to say.
std::string host_remark(const FleetHost& host);

struct FleetPolicy {
  std::optional<double> threshold;  // As a share; nothing for the defaults.
  const Archive* baseline = nullptr;
  Strings expected_hosts;
  Strings expected_drivers;
  Strings ignored_codes;
};

// `findings` are those from reading the files.
Fleet judge_fleet(const Archive& archive, const FleetPolicy& policy, std::vector<Finding> findings);

std::string without_domain(const std::string& name);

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
