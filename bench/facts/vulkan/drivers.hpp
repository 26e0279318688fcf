// The drivers that Vulkan's loader would find, from their manifests alone.
#pragma once

#include <vector>

#include "bench/facts/programs/library_search.hpp"
#include "bench/model/machine.hpp"

namespace flopcheck {

std::vector<Icd> find_vulkan_drivers(const LibrarySearch& search);

// Mesa installs its drivers for all makers, whatever the machine has.
bool drives_card(const Icd& driver, const PciDevice& card);
bool is_software_driver(const Icd& driver);
// It is for a GPU that is not on a PCI bus, or that this table does not know.
bool is_unknown_driver(const Icd& driver);

}  // namespace flopcheck
