// Why Vulkan lacks a card.
#pragma once

#include "backends/vulkan/doctor/listing.hpp"
#include "backends/vulkan/manifests/known_drivers.hpp"
#include "bench/machine/cards/cards.hpp"

namespace flopcheck {

// The settings that take GPUs from a program, as shown by a listing without them.
Strings settings_hiding_gpus(const Run& run);

struct VulkanLack {
  std::string evidence;
  std::string fix;
};
// For a card whose kernel driver works.
VulkanLack why_vulkan_lacks(const Card& gpu, const std::vector<Icd>& drivers, const Run& run);
// The card is NVIDIA's, and this container was not given the parts of its driver that Vulkan needs.
bool lacks_graphics_capability(const Card& gpu, const Run& run);

// The fix that unsets these settings.
std::string unset_fix(const Strings& settings, const Run& run);

// Null unless the plugin has tried this manifest.
const Driver* tried_driver(const Icd& manifest, const Run& run);

// `found` has the drivers that the program would find, if they were looked for.
Lacks lacks_vulkan(const std::optional<std::vector<Icd>>& found, const Run& run);

}  // namespace flopcheck
