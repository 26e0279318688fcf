#include "backends/vulkan/doctor/state.hpp"

#include "backends/vulkan/doctor/stored.hpp"
#include "backends/vulkan/manifests/known_drivers.hpp"
#include "backends/vulkan/manifests/manifests.hpp"
#include "bench/component/stored_part.hpp"
#include "bench/machine/cards/cards.hpp"
#include "bench/machine/cards/secondary.hpp"
#include "bench/machine/selection/selector.hpp"

namespace flopcheck {
namespace {

Entries describe_vulkan(const Facts& facts, bool verbose) {
  const VulkanFacts& vulkan = vulkan_facts(facts);
  const Library& loader = vulkan.loader;
  if (loader.name.empty()) return {};
  Entries entries = {{loader.name, loader.path.empty() ? "not found" : library_text(loader)}};
  if (!verbose) return entries;
  for (const Icd& driver : vulkan.drivers) entries.emplace_back("Vulkan driver", driver.key);
  for (const VulkanLayer& layer : vulkan.layers) entries.emplace_back("Vulkan layer", layer.name);
  return entries;
}

// No rule asks for any other.
std::optional<int> vulkan_code_in_old_text(const std::string& text) {
  return mentions(text, "VK_ERROR_OUT_OF_HOST_MEMORY") ? std::optional(vulkan_out_of_host_memory)
                                                       : std::nullopt;
}

void narrow_vulkan(Selector& selector) {
  const Device& first = selector.winners.front();
  if (first.backend != vulkan_backend) return;
  const auto is_elsewhere = [&](const Device& gpu) { return gpu.driver_key != first.driver_key; };
  const bool hides = std::ranges::all_of(selector.secondary_others, [&](const Device& gpu) {
    return !is_elsewhere(gpu) || is_on_withheld_card(gpu, selector.present) ||
           selector.may_hide(gpu, selector.gets_another_than(gpu));
  });
  // The second is for older loaders.
  if (hides) {
    selector.selection.variables["VK_DRIVER_FILES"] =
        selector.selection.variables["VK_ICD_FILENAMES"] = first.driver_key;
  }
  for (const Device& gpu : selector.secondary_others) {
    if (hides && is_elsewhere(gpu)) {
      selector.tell_hidden(gpu, "VK_DRIVER_FILES");
      continue;
    }
    selector.selection.notices.push_back(fmt::format(
        "{} (\"{}\") was not chosen, but a Vulkan program still sees it", gpu.id, gpu.name));
    // Mesa's layer then lists the winner first, whoever made it.
    if (!first.pci_address.empty() && !selector.present.machine.windows)
      selector.selection.variables["DRI_PRIME"] =
          "pci-" + join(split(first.pci_address, ":."), "_");
  }
}

}  // namespace

// A user who has only CUDA work gets a note, and no warning, about Vulkan.
std::optional<Severity> vulkan_ceiling(const Finding& finding, const Run& run);
extern const Topic vulkan_topic;
extern const std::span<const KnownError> vulkan_errors;

Component vulkan_component() {
  return {.topics = {vulkan_topic},
          .errors = {vulkan_errors},
          .variables = {"MESA_VK_DEVICE_SELECT MESA_VK_DEVICE_SELECT_FORCE_DEFAULT_DEVICE "
                        "DRI_PRIME RADV_DEBUG RADV_PERFTEST ANV_DEBUG MESA_VK_* RADV_* ANV_*",
                        join(vulkan_choosing_variables, " ") +
                            " VK_ADD_DRIVER_FILES VK_INSTANCE_LAYERS VK_LAYER_PATH "
                            "VK_ADD_LAYER_PATH VK_IMPLICIT_LAYER_PATH VK_ADD_IMPLICIT_LAYER_PATH "
                            "VK_LOADER_LAYERS_ENABLE VK_LOADER_LAYERS_DISABLE VK_* __VK_*"},
          .packages = "vulkan",
          .read = read_vulkan,
          .check = check_vulkan,
          .attempts =
              [](const Facts& facts) {
                return std::vector<const Attempt*>{&vulkan_facts(facts).ordinary};
              },
          .store = store_part<VulkanPart>,
          .load = load_part<VulkanPart>,
          .describe = describe_vulkan,
          .ceiling = vulkan_ceiling,
          .backend = {.title = "Vulkan",
                      .is_secondary = true,
                      .speed_is_known = false,
                      .software_drivers = {"lavapipe"},
                      .meaning_of_code =
                          [](int code) {
                            return code == vulkan_out_of_host_memory ? CodeMeaning::no_memory
                                                                     : CodeMeaning::other;
                          },
                      .code_in_old_text = vulkan_code_in_old_text,
                      .find_drivers =
                          [](const LibrarySearch& search) {
                            return std::optional(find_vulkan_drivers(search));
                          },
                      .lacks_gpu = lacks_vulkan,
                      .select = narrow_vulkan}};
}

}  // namespace flopcheck
