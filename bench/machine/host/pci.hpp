#pragma once

#include <string>
#include <vector>

#include "bench/model/machine.hpp"

namespace flopcheck {

std::string pci_folder_of(const std::string& address);
// Empty if none is bound.
std::string kernel_driver_of(const std::string& address);

std::vector<PciDevice> list_display_devices();

// As telemetry: what the device's own link is capable of, and the slowest link between it and the
// CPU that runs below its own capability. Empty if sysfs does not tell. An idle link slows down.
Properties read_pcie_path(const std::string& address);

}  // namespace flopcheck
