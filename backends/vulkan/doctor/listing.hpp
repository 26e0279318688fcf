// Reads a listing of Vulkan's devices.
#pragma once

#include "backends/vulkan/doctor/facts.hpp"
#include "bench/model/device.hpp"
#include "bench/os/system.hpp"

namespace flopcheck {

inline std::vector<Device> vulkan_devices(const Inventory& inventory) {
  const Backend* backend = find_backend(inventory, vulkan_backend);
  return backend == nullptr ? std::vector<Device>() : devices_of(*backend);
}

// A loader answered it, with devices or without.
inline bool was_answered(const VulkanListing& listing) {
  return listing.tried && listing.outcome == Outcome::ok && listing.load_error.empty() &&
         listing.status != no_such_function;
}

inline size_t gpu_count(const VulkanListing& listing) {
  return std::ranges::count(listing.devices, false, &ListedDevice::is_cpu);
}

// It crashed or hung, or has nothing although the drivers have devices when each is alone.
inline bool is_broken(const VulkanListing& listing, const Inventory& inventory) {
  return is_fault(listing.outcome) ||
         (was_answered(listing) && listing.devices.empty() && !vulkan_devices(inventory).empty());
}

}  // namespace flopcheck
