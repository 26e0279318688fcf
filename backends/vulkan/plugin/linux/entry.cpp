// Through the system's loader, which variables can keep to one driver.
#include "backends/vulkan/plugin/drivers.hpp"

#include "backends/vulkan/manifests/manifests.hpp"
#include "bench/os/variables.hpp"

namespace flopcheck::vulkan {

PFN_vkGetInstanceProcAddr entry_to(const Icd& driver, const SharedLibrary& loader) {
  // Each layer's own variable, since loaders before 1.3.234 have none for all.
  Properties variables = layers_turned_off(find_implicit_layers());
  variables["VK_DRIVER_FILES"] = variables["VK_ICD_FILENAMES"] = driver.key;
  static const ScopedVariables alone(variables);
  return loader.require<PFN_vkGetInstanceProcAddr>("vkGetInstanceProcAddr");
}

}  // namespace flopcheck::vulkan
