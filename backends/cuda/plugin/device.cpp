#include "backends/cuda/plugin/device.hpp"

#include "backends/cuda/doctor/versions.hpp"
#include "backends/cuda/plugin/images.hpp"
#include "backends/cuda/plugin/telemetry.hpp"
#include "backends/hardware_id.hpp"
#include "bench/model/vendors.hpp"

namespace flopcheck::cuda {
namespace {

// Under WSL and Windows, the name of the driver's file does not tell.
std::string driver_release() {
  const std::string release = driver_release_of(driver_file());
  return release.empty() ? nvml_driver_release() : release;
}

// The newest major version of the toolkit that both this driver and this GPU can use.
std::string toolkit_advice(int api, int architecture) {
  const int newest_for_gpu = architecture >= 75   ? api / 1000
                             : architecture >= 50 ? 12
                             : architecture >= 35 ? 11
                                                  : 10;
  const int major = std::min(api / 1000, newest_for_gpu);
  return major >= 11 ? fmt::format("build flopcheck with CUDA {}", major)
                     : "it would need CUDA 10 or older, which flopcheck does not build with";
}

// Nothing is too new: a later driver runs our machine code, and compiles our PTX for a later GPU.
std::string why_unsupported(int architecture, const std::string& release) {
  const int api = driver_api_version();
  const std::string built = cuda_version_text(CUDA_VERSION);
  if (api / 1000 < CUDA_VERSION / 1000) {
    return fmt::format("driver {} offers CUDA {}, and this build is from CUDA {}; {}",
                       release.empty() ? "of unknown release" : release, cuda_version_text(api),
                       built, toolkit_advice(api, architecture));
  }
  if (architecture < build.architectures.front()) {
    return fmt::format("the GPU is sm_{}, and this build from CUDA {} starts at sm_{}; {}",
                       architecture, built, build.architectures.front(),
                       toolkit_advice(api, architecture));
  }
  return "";
}

void add_16_bit_features(int architecture, kit::Device& about) {
  for (const auto& [first, feature] :
       {std::pair(80, FLOPCHECK_FEATURE_BF16), {70, FLOPCHECK_FEATURE_F16}}) {
    if (architecture < first) {
      about.why_no_16_bit =
          fmt::format("the GPU is sm_{}, and tensor cores take f16 from sm_70 and bf16 from sm_80",
                      architecture);
    } else if (std::ranges::none_of(build.architectures, [&, first = first](int built) {
                 return built >= first && built <= architecture;
               })) {
      about.why_no_16_bit = fmt::format("this build was not compiled for sm_{}", architecture);
    } else {
      about.numbers.features |= feature;
    }
  }
}

Uuid uuid_from(const Call<PFN_cuDeviceGetUuid_v9020>& ask, CUdevice device) {
  CUuuid uuid{};
  ask(&uuid, device);
  return std::bit_cast<Uuid>(uuid);
}

// For a MIG instance the second version of the call, from CUDA 11.4, differs from the first.
std::string hardware_id_of(CUdevice device) {
  const Uuid card = uuid_from(driver_api().device_uuid, device);
  const char* symbol = "cuDeviceGetUuid_v2";
  const auto second = driver_api().library.find<PFN_cuDeviceGetUuid_v11040>(symbol);
  const Uuid own = second == nullptr ? card : uuid_from({symbol, second}, device);
  return nvidia_uuid(own == card ? "GPU" : "MIG", own);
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

int optional_attribute(CUdevice device, CUdevice_attribute which) {
  int value = 0;
  return driver_api().device_attribute.unchecked(&value, which, device) == CUDA_SUCCESS ? value : 0;
}

int architecture_of(CUdevice device) {
  return 10 * attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
         attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
}

std::string pci_address_of(CUdevice device) {
  return pci_address(attribute(device, CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID),
                     attribute(device, CU_DEVICE_ATTRIBUTE_PCI_BUS_ID),
                     attribute(device, CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID), 0);
}

kit::Device describe(CUdevice device) {
  const DriverApi& api = driver_api();
  const auto ask = [device](CUdevice_attribute which) {
    return static_cast<uint32_t>(attribute(device, which));
  };
  std::array<char, 256> name{};
  api.device_name(name.data(), static_cast<int>(name.size()) - 1, device);
  size_t memory_bytes = 0;
  api.device_memory(&memory_bytes, device);
  const int architecture = architecture_of(device);

  kit::Device about;
  about.driver = "nvidia";
  about.driver_version = driver_release();
  about.name = name.data();
  about.hardware_id = hardware_id_of(device);
  about.pci_address = pci_address_of(device);
  about.architecture = fmt::format("sm_{}", architecture);
  about.unsupported = why_unsupported(architecture, about.driver_version);
  about.numbers.type = FLOPCHECK_DEVICE_GPU;
  about.numbers.memory_bytes = memory_bytes;
  about.numbers.max_buffer_bytes = memory_bytes;
  about.numbers.local_memory_bytes = ask(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK);
  about.numbers.compute_units = ask(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  about.numbers.max_group_size = ask(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  about.numbers.uses_host_memory = ask(CU_DEVICE_ATTRIBUTE_INTEGRATED);
  about.numbers.features = FLOPCHECK_FEATURE_F64;
  add_16_bit_features(architecture, about);
  about.numbers.vendor_id = vendor_nvidia;
  about.numbers.clock_khz = ask(CU_DEVICE_ATTRIBUTE_CLOCK_RATE);
  // The clock is given for two transfers in each of its cycles.
  const uint64_t memory_khz = optional_attribute(device, CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE);
  about.numbers.memory_bytes_per_s =
      2 * 1000 * memory_khz *
      optional_attribute(device, CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH) / 8;
  return about;
}

}  // namespace flopcheck::cuda
