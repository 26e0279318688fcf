// What the files of Vulkan's component share.
#pragma once

#include "backends/vulkan/doctor/facts.hpp"
#include "bench/machine/queries.hpp"
#include "bench/os/system.hpp"

namespace flopcheck {

inline std::vector<Device> vulkan_devices(const Inventory& inventory) {
  return devices_of(inventory, vulkan_backend);
}

// A loader answered, with devices or without.
inline bool was_answered(const VulkanListing& listing) {
  return listing.tried && listing.outcome == Outcome::ok && listing.load_error.empty() &&
         listing.status != no_such_function;
}

inline size_t gpu_count(const VulkanListing& listing) {
  return std::ranges::count(listing.devices, false, &ListedDevice::is_cpu);
}

// The listing crashed or hung, or is empty although the drivers have devices when each is alone.
inline bool is_broken(const VulkanListing& listing, const Inventory& inventory) {
  return is_fault(listing.outcome) ||
         (was_answered(listing) && listing.devices.empty() && !vulkan_devices(inventory).empty());
}

// The settings that take GPUs from a program, as shown by a listing without them.
Strings settings_hiding_gpus(const Run& run);

// For a card whose kernel driver works.
Lack why_vulkan_lacks(const Card& gpu, const std::vector<Icd>& drivers, const Run& run);
// The card is NVIDIA's, and this container was not given the parts of its driver that Vulkan needs.
bool lacks_graphics_capability(const Card& gpu, const Run& run);

// The fix that unsets these settings.
std::string unset_fix(const Strings& settings, const Run& run);

// Null unless the plugin has tried this manifest.
const Driver* tried_driver(const Icd& manifest, const Run& run);

// `found` has the drivers that the program would find, if they were looked for.
Lacks lacks_vulkan(const std::optional<std::vector<Icd>>& found, const Run& run);

void read_vulkan(Facts& facts, const LibrarySearch& search);
void check_vulkan(DriverChecks& checks, Facts& facts, CheckStep step);

}  // namespace flopcheck
