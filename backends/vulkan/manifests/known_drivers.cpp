#include "backends/vulkan/manifests/known_drivers.hpp"

#include "bench/model/vendors.hpp"

namespace flopcheck {
namespace {

struct VulkanDriver {
  std::string_view library;  // The start of its name.
  const char* name;
  int driver_id;       // Its VkDriverId; 0 if its devices are to keep the name of their library.
  uint32_t vendor_id;  // 0 for one that computes on the CPU.
  std::string_view kernel_drivers;
};

constexpr VulkanDriver vulkan_driver_table[] = {
    {"libGLX_nvidia", "nvidia", 4, vendor_nvidia, "nvidia"},
    {"libEGL_nvidia", "nvidia", 4, vendor_nvidia, "nvidia"},
    {"nvoglv64", "nvidia", 4, vendor_nvidia},
    {"libvulkan_nouveau", "nvk", 24, vendor_nvidia, "nouveau"},
    {"libvulkan_radeon", "radv", 3, vendor_amd, "amdgpu"},
    {"amdvlk", "amdvlk", 2, vendor_amd, "amdgpu"},
    {"amdvlk", "amdvlk", 1, vendor_amd, "amdgpu"},
    {"libvulkan_intel_hasvk", "hasvk", 0, vendor_intel, "i915"},
    {"libvulkan_intel", "anv", 0, vendor_intel, "i915 xe"},
    {"igvk64", "intel", 5, vendor_intel},
    {"libvulkan_lvp", "lavapipe", 13, 0},
    {"vulkan_lvp", "lavapipe", 13, 0},
    {"libvk_swiftshader", "swiftshader", 10, 0},
    {"vk_swiftshader", "swiftshader", 10, 0}};

const VulkanDriver* vulkan_entry(const Icd& driver) {
  const auto* entry = std::ranges::find_if(vulkan_driver_table, [&](const VulkanDriver& one) {
    return file_name(driver.library).starts_with(one.library);
  });
  return entry == std::end(vulkan_driver_table) ? nullptr : entry;
}

}  // namespace

std::string vulkan_driver_name(const Icd& driver) {
  if (const VulkanDriver* entry = vulkan_entry(driver)) return entry->name;
  const Strings words = split(lower_case(file_name(driver.key)), "._: ");
  return words.empty() ? "unnamed" : words.front();
}

std::string vulkan_driver_name(int driver_id) {
  const auto* entry = std::ranges::find(vulkan_driver_table, driver_id, &VulkanDriver::driver_id);
  return driver_id == 0 || entry == std::end(vulkan_driver_table) ? "" : entry->name;
}

bool drives_card(const Icd& driver, const PciDevice& card, System system) {
  const VulkanDriver* entry = vulkan_entry(driver);
  return entry != nullptr && entry->vendor_id == card.vendor_id &&
         (system == System::windows || contains(split(entry->kernel_drivers, " "), card.driver));
}

bool is_software_driver(const Icd& driver) {
  const VulkanDriver* entry = vulkan_entry(driver);
  return entry != nullptr && entry->vendor_id == 0;
}

bool is_unknown_driver(const Icd& driver) {
  return vulkan_entry(driver) == nullptr;
}

}  // namespace flopcheck
