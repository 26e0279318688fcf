#include "bench/measure/workers/installation.hpp"

#include "bench/os/files.hpp"
#include "bench/os/host.hpp"
#include "bench/os/system.hpp"

namespace flopcheck {
namespace {

namespace fs = std::filesystem;

constexpr BuiltBackend backends[] = {
#include "built_backends.inc"
};

constexpr std::string_view plugin_prefix = "flopcheck-";

// A relative entry would load code from wherever the user happens to stand.
bool is_usable_folder(const std::string& folder) {
  return is_absolute_path(folder) && is_folder(folder);
}

Strings plugin_path() {
  return split(environment_text("FLOPCHECK_PLUGIN_PATH"), list_separator);
}

void add_plugins_in(const fs::path& folder, Inventory& inventory) {
  for (const fs::path& file : list_folder(folder)) {
    const std::string stem = file.stem().string();
    if (file.extension() != module_suffix || !stem.starts_with(plugin_prefix)) continue;
    const std::string name = stem.substr(plugin_prefix.size());
    auto backend = std::ranges::find(inventory, name, &Backend::name);
    if (backend == inventory.end()) backend = inventory.insert(backend, Backend{.name = name});
    if (backend->plugin_path.empty()) {
      *backend = {.name = name, .plugin_path = path_text(file), .state = PluginState::not_asked};
    }
  }
}

}  // namespace

std::span<const BuiltBackend> built_backends() {
  return backends;
}

std::string parts_folder() {
  const std::string above = folder_name(folder_name(path_text(own_program())));
  // On Windows, `pip install --user` puts programs one folder deeper than their data.
  const bool is_deeper =
      this_system == System::windows && lower_case(folder_name(above)).ends_with("/roaming/python");
  return (is_deeper ? folder_name(above) : above) + "/" FLOPCHECK_PARTS_DIR;
}

Inventory find_plugins() {
  Inventory inventory;
  for (const auto& [name, built, note] : backends) {
    const std::string file =
        parts_folder() + "/" + std::string(plugin_prefix) + name + module_suffix;
    inventory.push_back({.name = name,
                         .state = built ? PluginState::missing : PluginState::not_built,
                         .detail = built ? file + " is missing" : note});
  }
  for (const std::string& folder : plugin_path()) {
    if (is_usable_folder(folder)) add_plugins_in(folder, inventory);
  }
  add_plugins_in(parts_folder(), inventory);
  return inventory;
}

Strings skipped_plugin_folders() {
  Strings skipped = plugin_path();
  std::erase_if(skipped, is_usable_folder);
  return skipped;
}

Strings backend_names() {
  Strings names;
  for (const BuiltBackend& backend : backends) names.emplace_back(backend.name);
  return names;
}

}  // namespace flopcheck
