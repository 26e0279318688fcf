#pragma once

#include <vector>

#include "bench/model/machine.hpp"

namespace flopcheck {

struct PresentAdapter {
  PciDevice device;
  DisplayAdapter adapter;
  Strings opencl_drivers;  // The DLLs that its driver and that driver's components register.
  Strings vulkan_drivers;  // Their manifests.
  Strings vulkan_layers;
};

// The display controllers on the PCI bus, with or without a driver.
std::vector<PresentAdapter> list_adapters();

}  // namespace flopcheck
