#include "bench/compare/fleet/fleet.hpp"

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
    const std::string words = state == HostState::other_driver  ? "on another driver"
                              : state == HostState::left_behind ? "left behind"
                                                                : name_of(state);
    parts.push_back(std::to_string(count) + " " + words);
  }
  return join(parts, ", ");
}

}  // namespace flopcheck
