#include "bench/measure/workers/selection.hpp"

#include "bench/machine/identity.hpp"

namespace flopcheck {
namespace {

// The backend before a pattern's first colon, if there is such a backend.
const Backend* backend_in(const Inventory& inventory, const std::string& pattern) {
  const size_t colon = pattern.find(':');
  return colon == std::string::npos ? nullptr
                                    : find_backend(inventory, lower_case(pattern.substr(0, colon)));
}

template <typename Test>
bool passes(const Strings& patterns, const Test& test) {
  return patterns.empty() || std::ranges::any_of(patterns, test);
}

// A pattern may be meant for a device that a failed driver could not list.
bool could_mean(const Backend& backend, const Driver& driver, const std::string& pattern) {
  const Device placeholder = placeholder_device(backend, driver);
  const std::string lower = lower_case(pattern);
  return (is_fault(driver.outcome) || is_blocked(driver.outcome)) &&
         (matches(placeholder, pattern) || lower.starts_with(lower_case(placeholder.id)) ||
          (lower.starts_with(backend.name + ":") && devices_of(backend).empty()));
}

}  // namespace

void check_device_pattern(const Inventory& inventory, const std::string& pattern) {
  if (trim(pattern).empty()) throw UsageError("--device needs a pattern that is not empty");
  Strings choices;
  for (const Backend& backend : inventory) {
    // Asking for a known backend that has no device is a finding, not a usage error.
    const bool named =
        backend_in(inventory, pattern) == &backend || lower_case(pattern) == backend.name;
    if (named && backend.state != PluginState::not_asked && devices_of(backend).empty()) return;
    for (const Driver& driver : backend.drivers) {
      if (could_mean(backend, driver, pattern)) return;
      if (is_fault(driver.outcome)) choices.push_back("none from the failed driver " + driver.name);
      for (const Device& device : driver.devices) {
        if (matches(device, pattern)) return;
        choices.push_back(device.handle + " (" + device.id + ", " + device.name + ")");
      }
    }
  }
  const Backend* named = backend_in(inventory, pattern);
  const bool by_index = named != nullptr && parse_count(pattern.substr(pattern.find(':') + 1));
  const std::string renumbered =
      by_index
          ? "this process sees " + counted(devices_of(*named).size(), named->name + " device") +
                ", and the visible ones are numbered from 0 whatever their numbers on the host; "
          : "";
  throw UsageError("unknown device '" + pattern + "'; " + renumbered +
                   (choices.empty() ? "the chosen backends have none"
                                    : "the choices are " + join(choices, "; ")));
}

void check_backend_names(const Inventory& inventory, const Filters& filters) {
  Strings names;
  for (const Backend& backend : inventory) names.push_back(backend.name);
  for (const std::string& name : filters.backends) {
    if (contains(names, name)) continue;
    throw UsageError("unknown backend '" + name + "'; the backends are " + join(names, ", "));
  }
}

bool is_wanted(const Backend& backend, const Inventory& inventory, const Filters& filters) {
  return (filters.backends.empty() || contains(filters.backends, backend.name)) &&
         passes(filters.devices, [&](const std::string& pattern) {
           const Backend* named = backend_in(inventory, pattern);
           return named == nullptr || named == &backend;
         });
}

Strings named_backends(const Inventory& inventory, const Filters& filters) {
  Strings names = filters.backends;
  for (const std::string& pattern : filters.devices) {
    const Backend* backend = backend_in(inventory, pattern + ":");
    if (backend != nullptr) add_once(names, backend->name);
  }
  return names;
}

void check_implementation_names(const Inventory& inventory, const Filters& filters) {
  // A plugin that is not there cannot say what it offers, and its absence is the finding.
  for (const std::string& name : named_backends(inventory, filters)) {
    if (find_backend(inventory, name)->state != PluginState::loaded) return;
  }
  Strings names = {portable};
  for (const Backend& backend : inventory) {
    for (const std::string& library : backend.offers.libraries) add_once(names, library);
  }
  for (const std::string& name : filters.implementations) {
    if (contains(names, name)) continue;
    throw UsageError("unknown implementation '" + name + "'; the chosen backends offer " +
                     join(names, ", "));
  }
}

std::vector<Target> select_targets(const Inventory& inventory, const Filters& filters) {
  for (const std::string& pattern : filters.devices) check_device_pattern(inventory, pattern);
  std::vector<Target> targets;
  for (const Backend& backend : inventory) {
    Strings implementations;
    for (const std::string& name :
         filters.implementations.empty() ? Strings{portable} : filters.implementations) {
      if (name == portable || contains(backend.offers.libraries, name))
        add_once(implementations, name);
    }
    for (const Device& device : devices_of(backend)) {
      const auto selects = [&](const std::string& pattern) { return matches(device, pattern); };
      if (!implementations.empty() && passes(filters.devices, selects)) {
        targets.push_back(
            {device, implementations,
             filters.implementations.empty() ? backend.offers.standard_libraries : Strings(),
             contains(implementations, portable) ? backend.offers.checks : Strings()});
      }
    }
  }
  return targets;
}

void drop_repeated_cards(std::vector<Target>& targets, const Inventory& inventory,
                         const Strings& kept_patterns) {
  std::vector<Target> kept;
  for (const Target& target : targets) {
    const auto covers = [&](const Target& earlier) {
      return earlier.device.unsupported.empty() &&
             (has_16_bit(earlier.device) || !has_16_bit(target.device)) &&
             same_card(earlier.device, target.device, inventory);
    };
    const auto means = [&](const std::string& pattern) { return matches(target.device, pattern); };
    if (std::ranges::none_of(kept, covers) || std::ranges::any_of(kept_patterns, means))
      kept.push_back(target);
  }
  targets = kept;
}

std::vector<DeviceRun> failed_drivers(const Inventory& inventory, const Filters& filters) {
  std::vector<DeviceRun> failed;
  for (const Backend& backend : inventory) {
    for (const Driver& driver : backend.drivers) {
      const auto selects = [&](const std::string& pattern) {
        return could_mean(backend, driver, pattern);
      };
      if (!is_fault(driver.outcome) || !passes(filters.devices, selects)) continue;
      const Result row{.what = {.precision = Precision::none},
                       .outcome = driver.outcome,
                       .detail = driver.detail,
                       .failure = driver.failure};
      failed.push_back(
          {.device = placeholder_device(backend, driver), .placeholder = true, .results = {row}});
    }
  }
  return failed;
}

}  // namespace flopcheck
