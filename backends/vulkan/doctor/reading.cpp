// Reads Vulkan's facts.
#include "backends/vulkan/doctor/state.hpp"

#include "backends/vulkan/doctor/stored.hpp"
#include "backends/vulkan/manifests/known_drivers.hpp"
#include "backends/vulkan/manifests/manifests.hpp"
#include "bench/measure/workers/driver_checks.hpp"

namespace flopcheck {
namespace {

RawJson vulkan_request(const Properties& variables, const Strings& unset = {}) {
  return {{"op", "vulkan"}, {"set", variables}, {"unset", unset}};
}

}  // namespace

void read_vulkan(Facts& facts, const LibrarySearch& search) {
  auto& part = edit_part<VulkanPart>(facts);
  part.vulkan = {search.find(vulkan_library), find_vulkan_drivers(search), find_vulkan_layers(),
                 find_invalid_layer_manifests()};
  if (!facts.machine.windows) return;
  const Strings registering = adapters_with_manifest();
  auto& adapters = part.windows.emplace().adapters;
  for (const DisplayAdapter& one : facts.machine.windows->adapters)
    adapters.push_back({one.address, contains(registering, one.address)});
}

void check_vulkan(DriverChecks& checks, Facts& facts, CheckStep step) {
  VulkanFacts& vulkan = edit_part<VulkanPart>(facts).vulkan;
  const bool masked = !settings(facts, vulkan_choosing_variables).empty();
  if (step == CheckStep::while_listing && !vulkan.loader.path.empty() &&
      (masked || !vulkan.drivers.empty())) {
    checks.send(vulkan_request({}), vulkan.ordinary);
    if (masked) checks.send(vulkan_request({}, vulkan_choosing_variables), vulkan.unmasked);
  }
  if (step != CheckStep::after_listing || vulkan.layers.empty() ||
      !is_broken(vulkan.ordinary, facts.inventory))
    return;
  checks.send(vulkan_request(layers_turned_off(vulkan.layers)), vulkan.without_layers);
  for (VulkanLayer& layer : vulkan.layers) {
    if (checks.has_room())
      checks.send(vulkan_request(layers_turned_off(vulkan.layers, layer.name)), layer.alone);
  }
}

}  // namespace flopcheck
