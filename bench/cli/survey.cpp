#include "bench/cli/survey.hpp"

#include "bench/facts/environment.hpp"
#include "bench/measure/discovery.hpp"
#include "bench/measure/installation.hpp"

namespace flopcheck {

Inventory survey(const Filters& filters, const WorkerOptions& options, Progress& progress) {
  Inventory inventory = find_plugins();
  check_backend_names(inventory, filters);
  for (Backend& backend : inventory) {
    if (is_wanted(backend, inventory, filters)) {
      load_backend(backend, options);
    } else {
      backend.state = PluginState::not_asked;
    }
  }
  check_implementation_names(inventory, filters);
  for (Backend& backend : inventory) {
    list_devices(backend, options,
                 [&](const std::string& driver) { progress.show("listing devices: " + driver); });
  }
  return inventory;
}

BackendContext backend_context(const Inventory& inventory, const Filters& filters) {
  return {named_backends(inventory, filters), backends_with_hardware(), skipped_plugin_folders()};
}

}  // namespace flopcheck
