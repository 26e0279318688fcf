// What is known about Vulkan's loader and drivers.
#pragma once

#include "bench/model/machine.hpp"
#include "bench/os/system.hpp"

namespace flopcheck {

inline constexpr const char* vulkan_library = by_system("libvulkan.so.1", "vulkan-1.dll");

// They hide or reorder drivers or devices: the loader's, and those of Mesa's and NVIDIA's layers.
inline const Strings vulkan_choosing_variables = {"VK_DRIVER_FILES",
                                                  "VK_ICD_FILENAMES",
                                                  "VK_LOADER_DRIVERS_SELECT",
                                                  "VK_LOADER_DRIVERS_DISABLE",
                                                  "VK_LOADER_DEVICE_SELECT",
                                                  "VK_LOADER_DEVICE_ID_FILTER",
                                                  "VK_LOADER_VENDOR_ID_FILTER",
                                                  "VK_LOADER_DRIVER_ID_FILTER",
                                                  "MESA_VK_DEVICE_SELECT",
                                                  "MESA_VK_DEVICE_SELECT_FORCE_DEFAULT_DEVICE",
                                                  "DRI_PRIME",
                                                  "__VK_LAYER_NV_optimus"};

// A short name such as "radv". A driver that is not known gets that of its manifest.
std::string vulkan_driver_name(const Icd& driver);
// The same for a VkDriverId; empty if it is not known.
std::string vulkan_driver_name(int driver_id);

// Mesa installs its drivers for all makers, whatever the machine has.
bool drives_card(const Icd& driver, const PciDevice& card, System system);
bool is_software_driver(const Icd& driver);
// It is for a GPU that is not on a PCI bus, or that this table does not know.
bool is_unknown_driver(const Icd& driver);

}  // namespace flopcheck
