// What the current context's GPU says about its state, through NVML and through the driver.
#pragma once

#include <optional>

#include "backends/cuda/plugin/driver_api.hpp"

namespace flopcheck::cuda {

// Without NVML there is only the free memory, and that only before we have given the GPU work.
kit::Pairs read_telemetry(CUdevice device, bool has_worked);

// A library that cannot allocate may return any error, such as "not initialized" or "internal
// error". So on a nearly full GPU, an error becomes a lack of memory.
kit::Failure unless_full(const kit::Failure& failure, CUdevice device);

// NVML is opened at run time, and whatever it cannot tell is left out. A release is "580.65.06".
std::string nvml_driver_release();

// By address, because NVML numbers the cards differently and ignores CUDA_VISIBLE_DEVICES.
kit::Pairs nvml_telemetry(const std::string& pci_address);
std::optional<uint64_t> nvml_free_memory_bytes(const std::string& pci_address);
// How far apart two cards are on the PCIe bus, as ", one PCIe switch"; empty if it is not known.
std::string nvml_path_text(const std::string& one_address, const std::string& other_address);

}  // namespace flopcheck::cuda
