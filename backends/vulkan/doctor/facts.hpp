// What the machine says about Vulkan.
// Users store these values with `doctor --save`, so a stored name keeps its meaning.
#pragma once

#include "bench/results/run.hpp"

namespace flopcheck {

inline constexpr const char* vulkan_backend = "vulkan";
inline const Subject vulkan_subject(Subject::backend, vulkan_backend);

inline constexpr int vulkan_out_of_host_memory = -1;

struct ListedDevice {
  std::string name;
  bool is_cpu = false;
};

// What a program gets that asks the loader for its devices, in the loader's order.
struct VulkanListing : Attempt {
  std::vector<ListedDevice> devices;
};

// One that every program gets, without asking for it.
struct VulkanLayer {
  std::string name;
  std::string manifest;  // Empty for one that VK_INSTANCE_LAYERS names.
  // The setting that turns it off.
  std::string variable;
  std::string value;
  VulkanListing alone;  // With no other layer. It is tried only if the ordinary listing is broken.
};

struct VulkanFacts {
  Library loader;
  std::vector<Icd> drivers;
  std::vector<VulkanLayer> layers;
  Strings invalid_layer_manifests;
  VulkanListing ordinary;
  VulkanListing unmasked;        // Without the variables that choose devices, if any is set.
  VulkanListing without_layers;  // Tried along with each layer alone.
};

// Which of Windows' display adapters register a Vulkan driver.
struct VulkanAdapters {
  struct Adapter {
    std::string address;
    bool has_vulkan = false;
  };
  std::vector<Adapter> adapters;
};

struct VulkanPart {
  VulkanFacts vulkan;
  std::optional<VulkanAdapters> windows;
};

inline const VulkanFacts& vulkan_facts(const Facts& facts) {
  return part_of<VulkanPart>(facts).vulkan;
}

}  // namespace flopcheck
