#include "backends/vulkan/manifests/manifests.hpp"

#include "bench/machine/host/windows/adapters.hpp"
#include "bench/os/windows/registry.hpp"

namespace flopcheck {

Strings usual_manifest_places(ManifestKind kind) {
  const bool drivers = kind == ManifestKind::driver;
  Strings manifests;
  for (const PresentAdapter& one : list_adapters()) {
    if (one.adapter.problem == 0)
      append(manifests, registered_by(one, drivers ? "VulkanDriverName" : "VulkanImplicitLayers"));
  }
  const std::string path =
      std::string(R"(SOFTWARE\Khronos\Vulkan\)") + (drivers ? "Drivers" : "ImplicitLayers");
  const auto add_from = [&](HKEY root) {
    const RegistryKey key(path, root);
    // Any other number turns the entry off.
    for (const std::string& manifest : key.value_names()) {
      if (key.number(manifest) == DWORD{0}) manifests.push_back(manifest);
    }
  };
  add_from(HKEY_LOCAL_MACHINE);
  if (!drivers) add_from(HKEY_CURRENT_USER);
  return manifests;
}

Strings adapters_with_manifest() {
  Strings addresses;
  for (const PresentAdapter& one : list_adapters()) {
    if (!registered_by(one, "VulkanDriverName").empty()) addresses.push_back(one.adapter.address);
  }
  return addresses;
}

}  // namespace flopcheck
