#include "bench/facts/vulkan/drivers.hpp"

#include <nlohmann/json.hpp>

#include "bench/facts/vendors.hpp"
#include "bench/os/files.hpp"

namespace flopcheck {
namespace {

struct VulkanDriver {
  std::string_view library;  // The start of its name.
  uint32_t vendor_id;        // 0 for one that computes on the CPU.
  std::string_view kernel_drivers;
};

constexpr VulkanDriver vulkan_driver_table[] = {{"libGLX_nvidia", vendor_nvidia, "nvidia"},
                                                {"libEGL_nvidia", vendor_nvidia, "nvidia"},
                                                {"libvulkan_nouveau", vendor_nvidia, "nouveau"},
                                                {"libvulkan_radeon", vendor_amd, "amdgpu"},
                                                {"amdvlk", vendor_amd, "amdgpu"},
                                                {"libvulkan_intel", vendor_intel, "i915 xe"},
                                                {"libvulkan_lvp", 0, ""},
                                                {"libvk_swiftshader", 0, ""}};

const VulkanDriver* vulkan_entry(const Icd& driver) {
  const auto* entry = std::ranges::find_if(vulkan_driver_table, [&](const VulkanDriver& one) {
    return file_name(driver.library).starts_with(one.library);
  });
  return entry == std::end(vulkan_driver_table) ? nullptr : entry;
}

// The loader's documented order. A variable may name manifests or folders of them.
Strings manifest_places() {
  const auto value_or = [](const char* name, const std::string& otherwise) {
    const std::string value = environment_text(name);
    return value.empty() ? otherwise : value;
  };
  const std::string only = value_or("VK_DRIVER_FILES", environment_text("VK_ICD_FILENAMES"));
  if (!only.empty()) return split(only, ":");
  Strings places = split(environment_text("VK_ADD_DRIVER_FILES"), ":");
  const std::string home = environment_text("HOME");
  for (const std::string& folder :
       split(join({value_or("XDG_CONFIG_HOME", home + "/.config"),
                   value_or("XDG_CONFIG_DIRS", "/etc/xdg"), "/etc",
                   value_or("XDG_DATA_HOME", home + "/.local/share"),
                   value_or("XDG_DATA_DIRS", "/usr/local/share:/usr/share")},
                  ":"),
             ":"))
    add_once(places, folder + "/vulkan/icd.d");
  return places;
}

Icd read_manifest(const std::string& path, const LibrarySearch& search) {
  const auto manifest = nlohmann::json::parse(read_file(path).value_or(""), nullptr, false);
  const nlohmann::json::json_pointer library("/ICD/library_path");
  Icd icd{path, manifest.contains(library) && manifest[library].is_string()};
  if (!icd.readable) return icd;
  icd.library = manifest[library].get<std::string>();
  const bool relative = mentions(icd.library, "/") && !icd.library.starts_with('/');
  icd.real_path = search.find((relative ? folder_name(path) + "/" : "") + icd.library).real_path;
  return icd;
}

}  // namespace

std::vector<Icd> find_vulkan_drivers(const LibrarySearch& search) {
  std::vector<Icd> drivers;
  for (const std::string& place : manifest_places()) {
    for (const std::string& path :
         place.ends_with(".json") ? Strings{place} : list_matching(place, "*.json"))
      drivers.push_back(read_manifest(path, search));
  }
  return drivers;
}

bool drives_card(const Icd& driver, const PciDevice& card) {
  const VulkanDriver* entry = vulkan_entry(driver);
  return entry != nullptr && entry->vendor_id == card.vendor_id &&
         contains(split(entry->kernel_drivers, " "), card.driver);
}

bool is_software_driver(const Icd& driver) {
  const VulkanDriver* entry = vulkan_entry(driver);
  return entry != nullptr && entry->vendor_id == 0;
}

bool is_unknown_driver(const Icd& driver) {
  return vulkan_entry(driver) == nullptr;
}

}  // namespace flopcheck
