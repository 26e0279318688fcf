// How fast each version of a driver is on one kind of hardware.
#include "bench/compare/fleet/stages.hpp"

#include <fmt/format.h>

namespace flopcheck {
namespace {

// A card that is this much slower than the others on its driver has a problem of its own.
constexpr double own_loss = 0.1;
// The driver is not to blame if a fifth of its devices have kept their speed.
constexpr double share_of_affected = 0.8;
constexpr double kept_speed = 0.98;

struct VersionData {
  std::set<std::string> hosts;
  Numbers to_group, to_baseline, slowest_cases;
};

std::optional<double> median_of(const Numbers& values) {
  return values.empty() ? std::nullopt : std::optional(median(values));
}

// `fastest` has a speed, and enough hosts.
void judge_version(DriverSpeed& own, const VersionData& data, const DriverSpeed* fastest,
                   std::optional<double> threshold) {
  const auto is_loss = [&](const Numbers& speeds, double usual, size_t hosts) {
    return !speeds.empty() && quantile(speeds, share_of_affected) < kept_speed * usual &&
           is_shared_loss(median(speeds) / usual, logarithms(speeds), hosts, threshold);
  };
  const double best = fastest == nullptr ? 1 : fastest->to_group.value_or(1);
  if (fastest != nullptr && is_loss(data.to_group, best, std::min(own.hosts, fastest->hosts))) {
    own.loss =
        fmt::format("{:.2f}x the speed of {}", median(data.to_group) / best, fastest->version);
  } else if (is_loss(data.to_baseline, 1, own.hosts)) {
    own.loss = fmt::format("{:.2f}x the earlier speed", median(data.to_baseline));
  } else if (own.hosts >= hosts_for_shared_loss &&
             quantile(data.slowest_cases, share_of_affected) < 1) {
    own.loss = fmt::format("{:.2f}x on its slowest case", own.slowest_case);
  }
}

}  // namespace

std::vector<DriverSpeed> driver_speeds(const HardwareGroup& group,
                                       std::optional<double> threshold) {
  std::map<std::string, VersionData> versions;
  for (const FleetDevice& device : group.devices) {
    VersionData& data = versions[device.driver_version];
    data.hosts.insert(device.host);
    if (device.to_group) data.to_group.push_back(*device.to_group);
    if (device.to_baseline) data.to_baseline.push_back(*device.to_baseline);
    data.slowest_cases.push_back(device.slowest_case);
  }
  std::vector<DriverSpeed> speeds;
  speeds.reserve(versions.size());
  for (const auto& [version, data] : versions) {
    speeds.push_back({version, data.hosts.size(), median_of(data.to_group),
                      median_of(data.to_baseline), median(data.slowest_cases)});
  }
  std::ranges::stable_sort(speeds, {}, &DriverSpeed::to_group);
  const DriverSpeed* fastest = nullptr;
  for (const DriverSpeed& one : speeds) {
    if (one.to_group && one.hosts >= hosts_for_shared_loss) fastest = &one;
  }
  for (DriverSpeed& one : speeds) judge_version(one, versions[one.version], fastest, threshold);
  return speeds;
}

bool is_slow_with_driver(const FleetDevice& device, const HardwareGroup& group) {
  const DriverSpeed& usual =
      *std::ranges::find(group.drivers, device.driver_version, &DriverSpeed::version);
  const double to_group = usual.to_group.value_or(1);
  return usual.is_slower() && device.to_group.value_or(to_group) > (1 - own_loss) * to_group &&
         device.to_baseline.value_or(1) > (1 - own_loss) * usual.to_baseline.value_or(1) &&
         device.slowest_case > (1 - own_case_loss) * std::min(usual.slowest_case, to_group);
}

Strings slower_driver_sentences(const Fleet& fleet) {
  Strings sentences;
  for (const HardwareGroup& group : fleet.groups) {
    for (const DriverSpeed& one : group.drivers) {
      if (one.is_slower())
        sentences.push_back(fmt::format("Driver {} runs at {} ({}, {}).", one.version, one.loss,
                                        group.model, counted(one.hosts, "host")));
    }
  }
  return sentences;
}

}  // namespace flopcheck
