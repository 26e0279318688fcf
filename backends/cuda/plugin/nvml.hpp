// NVML, opened at run time. It is optional: whatever it cannot tell is left out.
#pragma once

#include <optional>
#include <string>

#include "backends/plugin_kit.hpp"

namespace flopcheck::cuda {

// "580.65.06"
std::string nvml_driver_release();

// By address, because NVML numbers the cards differently and ignores CUDA_VISIBLE_DEVICES.
kit::Pairs nvml_telemetry(const std::string& pci_address);
std::optional<uint64_t> nvml_free_memory_bytes(const std::string& pci_address);
// How far apart two cards are on the PCIe bus, as ", one PCIe switch"; empty if it is not known.
std::string nvml_path_text(const std::string& one_address, const std::string& other_address);

}  // namespace flopcheck::cuda
