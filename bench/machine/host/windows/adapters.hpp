#pragma once

#include "bench/model/machine.hpp"

namespace flopcheck {

struct PresentAdapter {
  PciDevice device;
  DisplayAdapter adapter;
  Strings keys;  // In the registry: those of its driver and of that driver's components.
};

// The display controllers on the PCI bus, with or without a driver.
std::vector<PresentAdapter> list_adapters();

// The files that its keys name under this value.
Strings registered_by(const PresentAdapter& adapter, const char* value);

}  // namespace flopcheck
