#include "bench/compare/fleet/fleet.hpp"

#include <fmt/format.h>

namespace flopcheck {

std::map<std::string, size_t> versions_in(const HardwareGroup& group) {
  std::map<std::string, size_t> counts;
  for (const FleetDevice& device : group.devices) ++counts[device.driver_version];
  return counts;
}

std::string tally_text(const Fleet& fleet) {
  std::map<HostState, size_t> counts;
  for (const auto& [name, host] : fleet.hosts) ++counts[host.state];
  Strings parts;
  for (const auto& [state, count] : counts) {
    std::string words = replaced(name_of(state), "_", " ");
    if (state == HostState::other_driver) words = "on another driver";
    parts.push_back(std::to_string(count) + " " + words);
  }
  return join(parts, ", ");
}

std::string without_domain(const std::string& name) {
  return name.substr(0, name.find('.'));
}

KnownHosts::KnownHosts(const Archive& archive) {
  for (size_t index = 0; index < archive.size(); ++index)
    shortened_.insert(
        without_domain(*whole_.insert(lower_case(archive.outline(index).host)).first));
}

bool KnownHosts::has(const std::string& name) const {
  const std::string wanted = lower_case(name);
  return whole_.contains(wanted) || whole_.contains(without_domain(wanted)) ||
         shortened_.contains(wanted);
}

std::string versions_text(const HardwareGroup& group) {
  const auto counts = versions_in(group);
  std::vector<std::pair<std::string, size_t>> sorted(counts.begin(), counts.end());
  std::ranges::stable_sort(sorted, std::greater(), [](const auto& entry) { return entry.second; });
  Strings parts;
  for (const auto& [version, count] : sorted)
    parts.push_back(version + (counts.size() > 1 ? fmt::format(" ({})", count) : ""));
  return some_of(parts, 4);
}

}  // namespace flopcheck
