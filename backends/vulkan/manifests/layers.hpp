// The layers that Vulkan's loader puts between every program and its driver.
#pragma once

#include <vector>

#include "backends/vulkan/doctor/facts.hpp"
#include "bench/model/library.hpp"

namespace flopcheck {

// Some of them work only while a variable of their own is set.
std::vector<VulkanLayer> find_implicit_layers();
// Those, and the ones that VK_INSTANCE_LAYERS names.
std::vector<VulkanLayer> find_vulkan_layers();
// The manifests of implicit layers whose text is no JSON.
Strings find_invalid_layer_manifests();

// The variables that turn these layers off, but for the one named `kept`.
Properties layers_turned_off(const std::vector<VulkanLayer>& layers, const std::string& kept = "");

}  // namespace flopcheck
