#include "bench/compare/fleet/stages.hpp"

#include <fmt/format.h>

#include "bench/base/version.hpp"
#include "bench/judge/catalog.hpp"

namespace flopcheck {
namespace {

// The CPU plugin's version is flopcheck's own.
const std::string own_driver = "native";

// "580" and "580.65" are both "580.65.06", and "58" is not.
bool is_version(const std::string& version, const std::string& wanted) {
  return version.starts_with(wanted) &&
         (version.size() == wanted.size() || std::isdigit(version[wanted.size()]) == 0);
}

// The accepted versions of each driver. A version without DRIVER= applies to the drivers that have
// it on some host. If none has, it applies to the GPU drivers or, without GPUs, to all.
std::map<std::string, Strings> expectations(const std::vector<HardwareGroup>& groups,
                                            const Strings& expected, const FleetDrivers& drivers) {
  std::map<std::string, Strings> wanted;
  for (const std::string& text : expected) {
    const size_t equals = text.find('=');
    const std::string version = trim(text.substr(equals + 1));
    Strings named;
    if (equals != std::string::npos) named = {lower_case(trim(text.substr(0, equals)))};
    for (const HardwareGroup& group : groups) {
      const auto has = [&](const FleetDevice& one) {
        return is_version(one.driver_version, version);
      };
      if (equals == std::string::npos && std::ranges::any_of(group.devices, has))
        add_once(named, group.devices.front().driver);
    }
    if (named.empty()) named = drivers.of_gpus.empty() ? drivers.all : drivers.of_gpus;
    if (equals == std::string::npos) std::erase(named, own_driver);
    if (version.empty() || named.empty() || !contains(drivers.all, named.front())) {
      throw UsageError("bad --expect-driver '" + text +
                       "'; it takes VERSION or DRIVER=VERSION, and the fleet's drivers are " +
                       some_of(drivers.all));
    }
    for (const std::string& driver : named) wanted[driver].push_back(version);
  }
  return wanted;
}

}  // namespace

std::vector<HostsFinding> judge_drivers(const std::vector<HardwareGroup>& groups,
                                        const Strings& expected, const FleetDrivers& drivers) {
  const auto wanted = expectations(groups, expected, drivers);
  // By driver, the version that the hosts have, and those that they should.
  std::map<std::array<std::string, 3>, std::set<std::string>> odd;
  for (const HardwareGroup& group : groups) {
    const std::string& driver = group.devices.front().driver;
    const auto counts = versions_in(group);
    const auto usual = std::ranges::max_element(counts, [](const auto& one, const auto& other) {
      return one.second != other.second ? one.second < other.second
                                        : compare_versions(one.first, other.first) < 0;
    });
    for (const FleetDevice& device : group.devices) {
      const std::string& own = device.driver_version;
      if (!wanted.contains(driver)) {
        if (own != usual->first && driver != own_driver)
          odd[{driver, own, usual->first}].insert(device.host);
      } else if (std::ranges::none_of(wanted.at(driver),
                                      [&](auto& one) { return is_version(own, one); })) {
        odd[{driver, own, join(wanted.at(driver), " or ")}].insert(device.host);
      }
    }
  }
  std::vector<HostsFinding> findings;
  for (const auto& [key, hosts] : odd) {
    const Strings names(hosts.begin(), hosts.end());
    const auto& [driver, own, usual] = key;
    const bool asked = wanted.contains(driver);
    const std::string summary =
        fmt::format("{} on {} {}, {} {}", counted(names.size(), "host"), driver, own,
                    asked ? "and not" : "where most with the same hardware have", usual);
    findings.push_back({make_finding(asked ? "driver-left-behind" : "driver-differs",
                                     host_or_fleet(names), summary, some_of(names, 20)),
                        names});
  }
  return findings;
}

}  // namespace flopcheck
