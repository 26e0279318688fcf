#include "backends/vulkan/plugin/device.hpp"

#include <bit>

#include "backends/hardware_id.hpp"
#include "backends/vulkan/manifests/known_drivers.hpp"
#include "backends/vulkan/plugin/shaders.hpp"
#include "bench/machine/host/surroundings.hpp"
#include "bench/model/vendors.hpp"
#include "bench/os/host.hpp"
#include "bench/vendors/amd/kfd.hpp"

namespace flopcheck::vulkan {
namespace {

// lavapipe 22.3 silently leaves a loop once a thread has taken this many steps in all its loops.
constexpr uint32_t lavapipe_loop_steps = 65535;
// Linux 7's amdgpu resets a GPU after this long in one submission, and so does Windows.
constexpr uint32_t gpu_watchdog_ms = 2000;

constexpr const char* statistics_extension = VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME;
constexpr VkStructureType statistics_features =
    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR;

uint32_t type_of(VkPhysicalDeviceType type) {
  if (type == VK_PHYSICAL_DEVICE_TYPE_CPU) return FLOPCHECK_DEVICE_CPU;
  return type == VK_PHYSICAL_DEVICE_TYPE_OTHER ? FLOPCHECK_DEVICE_ACCELERATOR
                                               : FLOPCHECK_DEVICE_GPU;
}

// Vulkan tells no clock, and amdgpu does.
void add_amd_rating(kit::Device& device) {
  if (device.numbers.vendor_id != vendor_amd || device.pci_address.empty()) return;
  const auto mhz = parse_number(read_gpu_sensors(device.pci_address)["max_clock_mhz"]);
  device.numbers.clock_khz = static_cast<uint32_t>(1000 * mhz.value_or(0));
  for (const KfdNode& node : read_kfd_nodes().value_or(std::vector<KfdNode>())) {
    if (node.address == device.pci_address)
      device.numbers.memory_bytes_per_s = node.memory_bytes_per_s;
  }
}

}  // namespace

PhysicalDevice::PhysicalDevice(const Instance& instance, VkPhysicalDevice handle)
    : instance_(instance), handle_(handle) {
  instance.vkGetPhysicalDeviceProperties(handle, &properties_);
  instance.vkGetPhysicalDeviceMemoryProperties(handle, &memory_);
  extensions_ =
      listed<VkExtensionProperties>(instance.vkEnumerateDeviceExtensionProperties, handle, nullptr);
  if (properties_.apiVersion < VK_API_VERSION_1_2) return;
  VkPhysicalDeviceVulkan12Features newer{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES};
  VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR statistics{statistics_features};
  if (has_extension(statistics_extension)) newer.pNext = &statistics;
  VkPhysicalDeviceFeatures2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &newer};
  instance.vkGetPhysicalDeviceFeatures2(handle, &all);
  has_addresses_ = newer.bufferDeviceAddress == VK_TRUE && all.features.shaderInt64 == VK_TRUE;
  has_f64_ = all.features.shaderFloat64 == VK_TRUE;
  has_statistics_ = statistics.pipelineExecutableInfo == VK_TRUE;
}

bool PhysicalDevice::has_extension(std::string_view name) const {
  return std::ranges::any_of(
      extensions_, [&](const VkExtensionProperties& one) { return one.extensionName == name; });
}

// All zeros from a device that is too old to be asked.
template <typename Properties>
Properties PhysicalDevice::more_properties(VkStructureType type) const {
  Properties more{type};
  VkPhysicalDeviceProperties2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &more};
  if (properties_.apiVersion >= VK_API_VERSION_1_1)
    instance_.vkGetPhysicalDeviceProperties2(handle_, &all);
  return more;
}

std::optional<PhysicalDevice::Family> PhysicalDevice::family() const {
  const auto families =
      listed<VkQueueFamilyProperties>(instance_.vkGetPhysicalDeviceQueueFamilyProperties, handle_);
  for (uint32_t index = 0; index < families.size(); ++index) {
    if ((families[index].queueFlags & VK_QUEUE_COMPUTE_BIT) != 0)
      return Family{index, families[index].timestampValidBits};
  }
  return std::nullopt;
}

uint32_t PhysicalDevice::largest_heap() const {
  const std::span heaps(memory_.memoryHeaps, memory_.memoryHeapCount);
  const auto local_bytes = [](const VkMemoryHeap& heap) {
    return (heap.flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT) != 0 ? heap.size : 0;
  };
  return static_cast<uint32_t>(std::ranges::max_element(heaps, {}, local_bytes) - heaps.begin());
}

std::optional<uint64_t> PhysicalDevice::free_bytes() const {
  if (!has_extension(VK_EXT_MEMORY_BUDGET_EXTENSION_NAME)) return std::nullopt;
  VkPhysicalDeviceMemoryBudgetPropertiesEXT budget{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT};
  VkPhysicalDeviceMemoryProperties2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2,
                                        &budget};
  instance_.vkGetPhysicalDeviceMemoryProperties2(handle_, &all);
  const uint64_t granted = budget.heapBudget[largest_heap()];
  return granted - std::min(granted, budget.heapUsage[largest_heap()]);
}

std::string PhysicalDevice::why_unsupported() const {
  if (properties_.apiVersion < VK_API_VERSION_1_2) {
    return fmt::format("it offers Vulkan 1.{}, and flopcheck's kernels need 1.2",
                       VK_VERSION_MINOR(properties_.apiVersion));
  }
  if (!has_addresses_)
    return "it lacks bufferDeviceAddress or shaderInt64, which flopcheck's kernels need";
  return family() ? "" : "it has no queue that computes";
}

std::string PhysicalDevice::why_no_matrices(bool bf16) const {
  for (const char* name : {matrix_extension, VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME,
                           bf16 ? bf16_extension : matrix_extension}) {
    if (!has_extension(name)) return fmt::format("its driver does not offer {}", name);
  }
  const auto has_it = [&](const Shader& one) {
    return one.schedule.ends_with(bf16 ? "-bf16" : "-f16");
  };
  return std::ranges::any_of(shaders(), has_it)
             ? ""
             : "this build of flopcheck lacks the shaders, because its glslang was too old";
}

std::unique_ptr<Matrices> PhysicalDevice::ask_about_matrices() const {
  if (!why_no_matrices(false).empty()) return nullptr;
  return std::make_unique<Matrices>(instance_, handle_, why_no_matrices(true).empty());
}

// Drivers for Windows may not tell. A card that is the only one of its model is found all the same.
std::string PhysicalDevice::bus_address() const {
  if (has_extension(VK_EXT_PCI_BUS_INFO_EXTENSION_NAME)) {
    const auto at = more_properties<VkPhysicalDevicePCIBusInfoPropertiesEXT>(
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PCI_BUS_INFO_PROPERTIES_EXT);
    return pci_address(at.pciDomain, at.pciBus, at.pciDevice, at.pciFunction);
  }
  std::vector<PciDevice> cards = list_display_devices();
  std::erase_if(cards, [&](const PciDevice& card) {
    return card.vendor_id != properties_.vendorID || card.device_id != properties_.deviceID;
  });
  return cards.size() == 1 ? cards.front().address : "";
}

uint32_t PhysicalDevice::compute_units() const {
  if (properties_.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU) return usable_cpu_count();
  if (has_extension(VK_NV_SHADER_SM_BUILTINS_EXTENSION_NAME)) {
    return more_properties<VkPhysicalDeviceShaderSMBuiltinsPropertiesNV>(
               VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SM_BUILTINS_PROPERTIES_NV)
        .shaderSMCount;
  }
  if (!has_extension(VK_AMD_SHADER_CORE_PROPERTIES_2_EXTENSION_NAME)) return 0;
  return more_properties<VkPhysicalDeviceShaderCoreProperties2AMD>(
             VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_CORE_PROPERTIES_2_AMD)
      .activeComputeUnitCount;
}

kit::Device PhysicalDevice::describe() const {
  const auto driver = more_properties<VkPhysicalDeviceDriverProperties>(
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES);
  kit::Device about{.driver = vulkan_driver_name(driver.driverID),
                    .driver_version = trim(driver.driverInfo),
                    .name = trim(properties_.deviceName),
                    .unsupported = why_unsupported()};
  if (about.driver_version.empty())
    about.driver_version = std::to_string(properties_.driverVersion);

  FlopcheckDevice& numbers = about.numbers;
  numbers.type = type_of(properties_.deviceType);
  numbers.compute_units = compute_units();
  numbers.max_group_size =
      std::min(limits().maxComputeWorkGroupInvocations, limits().maxComputeWorkGroupSize[0]);
  numbers.local_memory_bytes = limits().maxComputeSharedMemorySize;
  numbers.memory_bytes = memory_.memoryHeaps[largest_heap()].size;
  numbers.max_buffer_bytes =
      std::min(numbers.memory_bytes, more_properties<VkPhysicalDeviceMaintenance3Properties>(
                                         VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_3_PROPERTIES)
                                         .maxMemoryAllocationSize);
  numbers.uses_host_memory = properties_.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU ||
                             properties_.deviceType == VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU;
  if (has_f64_) numbers.features = FLOPCHECK_FEATURE_F64;
  for (const auto& [feature, bf16] :
       {std::pair(FLOPCHECK_FEATURE_F16, false), {FLOPCHECK_FEATURE_BF16, true}}) {
    if (about.why_no_16_bit.empty()) about.why_no_16_bit = why_no_matrices(bf16);
    if (about.why_no_16_bit.empty()) numbers.features |= feature;
  }
  if (driver.driverID == VK_DRIVER_ID_MESA_LLVMPIPE) numbers.max_loop_steps = lavapipe_loop_steps;
  if (numbers.type == FLOPCHECK_DEVICE_CPU) {
    about.hardware_id = "cpu";
    return about;
  }
  numbers.watchdog_ms = gpu_watchdog_ms;
  numbers.vendor_id = properties_.vendorID;
  about.hardware_id = about.pci_address = bus_address();
  if (driver.driverID == VK_DRIVER_ID_NVIDIA_PROPRIETARY) {
    const auto ids = more_properties<VkPhysicalDeviceIDProperties>(
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES);
    about.hardware_id = nvidia_uuid("GPU", std::bit_cast<Uuid>(ids.deviceUUID));
  }
  add_amd_rating(about);
  return about;
}

VkDevice PhysicalDevice::open(Matrices* matrices) const {
  if (const std::string why = why_unsupported(); !why.empty())
    throw kit::Failure(FLOPCHECK_UNSUPPORTED, why);
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                      .queueFamilyIndex = family().value().index,
                                      .queueCount = 1,
                                      .pQueuePriorities = &priority};
  const VkPhysicalDeviceFeatures features{.shaderFloat64 = has_f64_ ? VK_TRUE : VK_FALSE,
                                          .shaderInt64 = VK_TRUE};
  VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR statistics{statistics_features, nullptr,
                                                                     VK_TRUE};
  VkPhysicalDeviceVulkan12Features newer{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
      .pNext = has_statistics_ ? &statistics : nullptr,
      .bufferDeviceAddress = VK_TRUE};
  std::vector<const char*> extensions;
  if (has_statistics_) extensions.push_back(statistics_extension);
  if (matrices != nullptr) matrices->enable(newer, extensions);
  const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                .pNext = &newer,
                                .queueCreateInfoCount = 1,
                                .pQueueCreateInfos = &queue,
                                .enabledExtensionCount = static_cast<uint32_t>(extensions.size()),
                                .ppEnabledExtensionNames = extensions.data(),
                                .pEnabledFeatures = &features};
  VkDevice device = nullptr;
  instance_.vkCreateDevice(handle_, &info, nullptr, &device);
  return device;
}

}  // namespace flopcheck::vulkan
