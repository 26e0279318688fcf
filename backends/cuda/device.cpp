#include "backends/cuda/device.hpp"

#include <fmt/format.h>

#include <array>
#include <bit>

#include "backends/cuda/images.hpp"
#include "backends/hardware_id.hpp"

namespace flopcheck::cuda {
namespace {

// 12040 is "12.4".
std::string api_text(int version) {
  return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

// A driver's file is named after its release: libcuda.so.580.65.06. That of WSL is libcuda.so.1.1.
std::string driver_release() {
  const std::string prefix = "libcuda.so.";
  const std::string name = driver_file().filename();
  return name.starts_with(prefix) && name.find('.', prefix.size()) == prefix.size() + 3
             ? name.substr(prefix.size())
             : "";
}

std::string why_unsupported(int architecture) {
  int api = 0;
  driver_api().version(&api);
  if (api / 1000 < CUDA_VERSION / 1000) {
    return fmt::format("the driver offers CUDA {} and this build needs {}.0; build with CUDA {}",
                       api_text(api), CUDA_VERSION / 1000, api / 1000);
  }
  if (architecture < build.architectures.front()) {
    return fmt::format("the GPU is sm_{} and this build, from CUDA {}, starts at sm_{}",
                       architecture, api_text(CUDA_VERSION), build.architectures.front());
  }
  return "";
}

}  // namespace

int device_count() {
  int count = 0;
  driver_api().device_count(&count);
  return count;
}

CUdevice device_at(uint32_t index) {
  CUdevice device = 0;
  driver_api().device(&device, static_cast<int>(index));
  return device;
}

int attribute(CUdevice device, CUdevice_attribute which) {
  int value = 0;
  driver_api().device_attribute(&value, which, device);
  return value;
}

kit::Device describe(CUdevice device) {
  const DriverApi& api = driver_api();
  const auto ask = [device](CUdevice_attribute which) {
    return static_cast<uint32_t>(attribute(device, which));
  };
  std::array<char, 256> name{};
  api.device_name(name.data(), static_cast<int>(name.size()) - 1, device);
  CUuuid uuid{};
  api.device_uuid(&uuid, device);
  size_t memory_bytes = 0;
  api.device_memory(&memory_bytes, device);
  const auto architecture =
      static_cast<int>(10 * ask(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                       ask(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR));

  kit::Device about;
  about.driver = "nvidia";
  about.driver_version = driver_release();
  about.name = name.data();
  about.hardware_id = nvidia_uuid("GPU", std::bit_cast<Uuid>(uuid));
  about.pci_address =
      pci_address(ask(CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID), ask(CU_DEVICE_ATTRIBUTE_PCI_BUS_ID),
                  ask(CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID), 0);
  about.architecture = fmt::format("sm_{}", architecture);
  about.unsupported = why_unsupported(architecture);
  about.numbers.type = FLOPCHECK_DEVICE_GPU;
  about.numbers.memory_bytes = memory_bytes;
  about.numbers.max_buffer_bytes = memory_bytes;
  about.numbers.local_memory_bytes = ask(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK);
  about.numbers.compute_units = ask(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  about.numbers.max_group_size = ask(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  about.numbers.uses_host_memory = ask(CU_DEVICE_ATTRIBUTE_INTEGRATED);
  return about;
}

}  // namespace flopcheck::cuda
