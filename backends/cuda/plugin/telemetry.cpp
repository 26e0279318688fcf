#include "backends/cuda/plugin/telemetry.hpp"

#include "backends/cuda/plugin/device.hpp"
#include "bench/machine/gpu_memory.hpp"
#include "bench/os/host.hpp"

namespace flopcheck::cuda {
namespace {

// The driver comes first, because NVML gives the figure of a MIG instance's whole card.
std::optional<uint64_t> free_memory_bytes(CUdevice device) {
  const auto ask = driver_api().library.find<PFN_cuMemGetInfo_v3020>("cuMemGetInfo_v2");
  if (ask == nullptr) return nvml_free_memory_bytes(pci_address_of(device));
  size_t free = 0;
  size_t total = 0;
  if (ask(&free, &total) != CUDA_SUCCESS) return std::nullopt;
  // There the driver counts the file cache as used, although the kernel gives it up on demand.
  if (optional_attribute(device, CU_DEVICE_ATTRIBUTE_INTEGRATED) != 0)
    return std::min<uint64_t>(flopcheck::free_memory_bytes(), total);
  // Windows' driver leaves out other programs' memory, which it would page out to make room.
  if (this_system == System::gnu_linux) return free;
  return std::min<uint64_t>(free, nvml_free_memory_bytes(pci_address_of(device)).value_or(free));
}

}  // namespace

kit::Pairs read_telemetry(CUdevice device, bool has_worked) {
  kit::Pairs readings = nvml_telemetry(pci_address_of(device));
  if (readings.empty() && has_worked) return {};
  if (const auto free = free_memory_bytes(device))
    readings.emplace_back("free_memory_bytes", std::to_string(*free));
  // As in Grace's and POWER9's machines, where the data does not go over PCIe.
  if (optional_attribute(device,
                         CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS_USES_HOST_PAGE_TABLES) != 0)
    readings.emplace_back("coherent_link", "yes");
  return readings;
}

kit::Failure unless_full(const kit::Failure& failure, CUdevice device) {
  const auto free = free_memory_bytes(device);
  size_t total = 0;
  driver_api().device_memory.unchecked(&total, device);
  if (failure.status() != FLOPCHECK_ERROR || !free || !is_nearly_full(*free, total)) return failure;
  return {FLOPCHECK_OUT_OF_MEMORY,
          fmt::format("{}, with {} MiB of the GPU's memory free", failure.what(), *free >> 20U),
          failure.code()};
}

}  // namespace flopcheck::cuda
