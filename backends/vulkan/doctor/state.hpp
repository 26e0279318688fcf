// Which of Vulkan's devices are measured and count, and why Vulkan lacks a card.
#pragma once

#include "bench/machine/cards/cards.hpp"

namespace flopcheck {

// It is Vulkan's way to a card that belongs to another job. Vulkan heeds none of the variables
// with which a scheduler hands out cards.
bool is_withheld_way(const Device& device, const Run& run);
// It is a software driver's, which nearly every desktop has, or may be a card that another backend
// has listed.
bool is_measured_on_request(const Device& device, const Run& run);

// It is Vulkan's way to a card that CUDA, or the compute runtime that it was given, cannot use.
bool hides_broken_runtime(const Device& device, const Run& run);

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

}  // namespace flopcheck
