// What the machine says about Vulkan. Users store these values, as those of machine.hpp.
#pragma once

#include <string>
#include <vector>

#include "bench/model/attempt.hpp"
#include "bench/model/library.hpp"

namespace flopcheck {

inline constexpr const char* vulkan_backend = "vulkan";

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
  VulkanListing alone;  // With no other layer. It is tried only if the ordinary listing is spoilt.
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

}  // namespace flopcheck
