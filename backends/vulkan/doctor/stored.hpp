#pragma once

#include "backends/vulkan/doctor/facts.hpp"
#include "bench/results/stored_members.hpp"

namespace flopcheck {

STORED(ListedDevice, name, is_cpu)
STORED_WITH(Attempt, VulkanListing, devices)
STORED(VulkanLayer, name, manifest, variable, value, alone)
STORED(VulkanFacts, loader, drivers, layers, invalid_layer_manifests, ordinary, unmasked,
       without_layers)
STORED(VulkanAdapters::Adapter, address, has_vulkan)
STORED(VulkanAdapters, adapters)
STORED(VulkanPart, vulkan, windows)

}  // namespace flopcheck
