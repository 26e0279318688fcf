// Applies --backend, --device and --implementation to what the machine has.
#pragma once

#include "bench/measure/rounds.hpp"

namespace flopcheck {

// An empty list lets everything through; for implementations it means our own kernels.
struct Filters {
  Strings backends;
  Strings devices;
  Strings implementations;
};

// A filter that names nothing known gives a UsageError that lists the valid choices.
void check_backend_names(const Inventory& inventory, const Filters& filters);
// Whether a backend's plugin needs to be started at all.
bool is_wanted(const Backend& backend, const Inventory& inventory, const Filters& filters);
// The backends that the filters name outright.
Strings named_backends(const Inventory& inventory, const Filters& filters);

// Once the plugins are loaded.
void check_implementation_names(const Inventory& inventory, const Filters& filters);

// Once the devices are listed.
void check_device_pattern(const Inventory& inventory, const std::string& pattern);
std::vector<Target> select_targets(const Inventory& inventory, const Filters& filters);
// Drops a target whose card an earlier one covers, unless one of the patterns means it.
void drop_repeated_cards(std::vector<Target>& targets, const Inventory& inventory,
                         const Strings& kept_patterns);
// A row for each selected driver that failed before it listed a device.
std::vector<DeviceRun> failed_drivers(const Inventory& inventory, const Filters& filters);

}  // namespace flopcheck
