// Lists Vulkan's devices as a program would. These few declarations spare us Vulkan's headers.
#include "backends/vulkan/doctor/stored.hpp"
#include "backends/vulkan/manifests/known_drivers.hpp"
#include "bench/children/protocol.hpp"
#include "bench/os/shared_library.hpp"
#include "bench/os/variables.hpp"

namespace flopcheck {
namespace {

constexpr uint32_t vulkan_cpu_type = 4;
constexpr unsigned max_vulkan_devices = 256;

// VkInstanceCreateInfo, which asks for nothing.
struct InstanceRequest {
  uint64_t structure_type = 1;
  std::array<uint64_t, 7> rest{};
};

// VkPhysicalDeviceProperties
struct DeviceProperties {
  uint32_t api_version, driver_version, vendor_id, device_id, type;
  std::array<char, 256> name;
  std::array<uint64_t, 68> rest;
};

VulkanListing list_vulkan_devices(const Properties& variables, const Strings& unset) {
  const ScopedVariables scoped(variables, unset);
  const OpenLibrary loader(vulkan_library);
  VulkanListing listing{{.load_error = loader.error()}};
  if (!listing.load_error.empty()) return listing;
  const InstanceRequest request;
  void* instance = nullptr;
  listing.status = loader.call("vkCreateInstance", &request, nullptr, &instance);
  std::vector<void*> handles(max_vulkan_devices);
  unsigned count = max_vulkan_devices;
  if (listing.status == 0)
    listing.status = loader.call("vkEnumeratePhysicalDevices", instance, &count, handles.data());
  handles.resize(listing.status == 0 ? std::min(count, max_vulkan_devices) : 0);
  for (void* handle : handles) {
    DeviceProperties about{};
    loader.call("vkGetPhysicalDeviceProperties", handle, &about);
    about.name.back() = '\0';
    listing.devices.push_back({trim(about.name.data()), about.type == vulkan_cpu_type});
  }
  return listing;
}

}  // namespace

Reply vulkan_check(const std::string& op, const RawJson& request) {
  if (op != "vulkan") return std::nullopt;
  return to_stored(list_vulkan_devices(request.at("set"), request.at("unset")));
}

}  // namespace flopcheck
