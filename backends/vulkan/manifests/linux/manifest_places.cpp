#include "backends/vulkan/manifests/manifests.hpp"

#include "bench/os/files.hpp"

namespace flopcheck {

// In the loader's documented order.
Strings usual_manifest_places(ManifestKind kind) {
  const auto value_or = [](const char* name, const std::string& otherwise) {
    const std::string value = environment_text(name);
    return value.empty() ? otherwise : value;
  };
  const std::string home = environment_text("HOME");
  Strings places = split(
      join({value_or("XDG_CONFIG_HOME", home + "/.config"), value_or("XDG_CONFIG_DIRS", "/etc/xdg"),
            "/etc", value_or("XDG_DATA_HOME", home + "/.local/share"),
            value_or("XDG_DATA_DIRS", "/usr/local/share:/usr/share")},
           ":"),
      ":");
  for (std::string& place : places) {
    if (!place.ends_with('/')) place += '/';
    place += kind == ManifestKind::driver ? "vulkan/icd.d" : "vulkan/implicit_layer.d";
  }
  return places;
}

Strings adapters_with_manifest() {
  return {};
}

}  // namespace flopcheck
