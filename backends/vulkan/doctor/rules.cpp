// What keeps Vulkan's programs from a GPU: layers, variables, manifests and missing drivers.
#include <fmt/format.h>

#include "backends/vulkan/doctor/state.hpp"
#include "backends/vulkan/manifests/known_drivers.hpp"
#include "bench/machine/cards/cards.hpp"
#include "bench/model/vendors.hpp"

namespace flopcheck {
namespace {

bool vulkan_was_asked_for(const Run& run) {
  return contains(run.scope.asked_backends, vulkan_backend) ||
         contains(run.scope.expected_backends, vulkan_backend);
}

// A card whose kernel driver or device file does not work has a finding of its own.
std::vector<Card> cards_for_vulkan(const Run& run) {
  std::vector<Card> gpus = known_cards(run);
  std::erase_if(gpus, [&](const Card& gpu) {
    const Node* node = find_node(run, gpu.render_node);
    return gpu.reach == Reach::withheld || gpu.driver.empty() || traits_of_model(gpu).too_old ||
           (gpu.vendor_id == vendor_nvidia ? gpu.reach == Reach::unreached
                                           : node != nullptr && !node->error.empty());
  });
  return gpus;
}

// The first card that programs should get, if they get none. A program that was asked about has a
// finding of its own, with the same cause.
std::optional<Card> missed_card(const Run& run) {
  const VulkanListing& listing = vulkan_facts(run).ordinary;
  const bool looked = listing.tried ? was_answered(listing) && !is_broken(listing, run.inventory)
                                    : plugin_is_loaded(run, vulkan_backend) &&
                                          !vulkan_facts(run).loader.path.empty();
  if (!looked || gpu_count(listing) > 0 || was_asked_about(run, "Vulkan")) return std::nullopt;
  const std::vector<Card> gpus = cards_for_vulkan(run);
  return gpus.empty() ? std::nullopt : std::optional(gpus.front());
}

// Most machines for CUDA have no Vulkan driver, and nobody misses it.
std::optional<Card> card_that_is_wanted(const Run& run) {
  return vulkan_was_asked_for(run) || !vulkan_facts(run).ordinary.devices.empty() ? missed_card(run)
                                                                                  : std::nullopt;
}

// Vulkan as a whole, and the cards that have no other way.
Subjects vulkan_subjects(const Run& run, uint32_t vendor_id = 0) {
  Subjects subjects = {vulkan_subject};
  for (const Card& gpu : cards_for_vulkan(run)) {
    if (gpu.reach == Reach::unreached && !has_makers_runtime(gpu.vendor_id, run) &&
        (vendor_id == 0 || gpu.vendor_id == vendor_id))
      subjects.emplace_back(gpu);
  }
  return subjects;
}

std::string how_it_ended(const VulkanListing& listing) {
  return listing.outcome == Outcome::ok ? "gets no device" : listing.detail;
}

std::optional<Effect> unless_only_software(const Run& run) {
  const std::vector<Device> devices = vulkan_devices(run.inventory);
  return unless(vulkan_was_asked_for(run) || gpu_count(vulkan_facts(run).without_layers) > 0 ||
                    contains(devices, DeviceType::gpu, &Device::type),
                Effect::warn);
}

bool works_without_layers(const Run& run) {
  const VulkanListing& bare = vulkan_facts(run).without_layers;
  return was_answered(bare) && !is_broken(bare, run.inventory);
}

// The loader 1.3.239 takes text that it cannot parse for a lack of memory, and gives up.
Strings manifests_that_stop_loader(const Run& run) {
  const VulkanFacts& vulkan = vulkan_facts(run);
  if (!was_answered(vulkan.ordinary) || vulkan.ordinary.status != vulkan_out_of_host_memory)
    return {};
  Strings paths = vulkan.invalid_layer_manifests;
  for (const Icd& manifest : vulkan.drivers) {
    if (!manifest.readable) paths.push_back(manifest.key);
  }
  return paths;
}

Diagnoses layer_fails(const Run& run) {
  const VulkanFacts& vulkan = vulkan_facts(run);
  if (!is_broken(vulkan.ordinary, run.inventory) || !works_without_layers(run)) return {};
  Diagnosis together{
      .subject = vulkan_subject,
      .summary = "Vulkan's layers stop every program as it starts",
      .evidence = "a program " + how_it_ended(vulkan.ordinary) + "; without the layers it works",
      .effect = unless_only_software(run),
      .disables = {vulkan_subject}};
  Diagnoses found;
  for (const VulkanLayer& layer : vulkan.layers) {
    if (!is_broken(layer.alone, run.inventory)) continue;
    Diagnosis& cause = found.emplace_back(together);
    cause.summary = "the layer " + layer.name + " stops every Vulkan program as it starts";
    cause.evidence = fmt::format(
        "{} registers it; with it alone, a program {}; without it, it works",
        layer.manifest.empty() ? layer.variable : layer.manifest, how_it_ended(layer.alone));
    if (!layer.manifest.empty()) {
      cause.fix = fmt::format("set {}={}, or upgrade or uninstall the program that brought it",
                              layer.variable, layer.value);
      continue;
    }
    // Our workers get such a layer too.
    cause.fix = "remove it from " + layer.variable;
    for (const DeviceRun& device : run.devices) {
      if (device.placeholder && device.device.backend == vulkan_backend)
        cause.disables.emplace_back(device.device);
    }
  }
  // One slow start proves nothing.
  if (found.empty() && vulkan.ordinary.outcome == Outcome::timeout) together.effect = Effect::warn;
  return found.empty() ? Diagnoses{together} : found;
}

Diagnoses vulkan_drivers_clash(const Run& run) {
  const VulkanListing& listing = vulkan_facts(run).ordinary;
  const Backend* backend = find_backend(run.inventory, vulkan_backend);
  // A driver that fails alone has its own finding.
  if (!is_broken(listing, run.inventory) || works_without_layers(run) || backend == nullptr ||
      !manifests_that_stop_loader(run).empty() ||
      std::ranges::any_of(backend->drivers, is_fault, &Driver::outcome))
    return {};
  return {{.subject = vulkan_subject,
           .summary = "Vulkan's drivers work alone, but not in a program that loads them all",
           .evidence = "such a program " + how_it_ended(listing),
           .effect = listing.outcome == Outcome::crashed ? unless_only_software(run) : Effect::warn,
           .likely = true}};
}

Diagnoses vulkan_devices_hidden(const Run& run) {
  const VulkanFacts& vulkan = vulkan_facts(run);
  const Strings hiding = settings_hiding_gpus(run);
  if (hiding.empty()) return {};
  const size_t left = gpu_count(vulkan.ordinary);
  return {{.subject = vulkan_subject,
           .summary = fmt::format("a variable hides {} from Vulkan's programs",
                                  left == 0 ? "every GPU" : "some GPUs"),
           .evidence = fmt::format("with {} they get {}, and otherwise {}", join(hiding, ", "),
                                   counted(left, "GPU"), gpu_count(vulkan.unmasked)),
           .fix = unset_fix(hiding, run),
           .effect = unless(left == 0, Effect::note),
           .disables = vulkan_subjects(run)}};
}

Diagnoses vulkan_cpu_first(const Run& run) {
  const VulkanFacts& vulkan = vulkan_facts(run);
  const std::vector<ListedDevice>& devices = vulkan.ordinary.devices;
  if (gpu_count(vulkan.ordinary) == 0 || !devices.front().is_cpu) return {};
  const bool by_variable = !vulkan.unmasked.devices.empty() && !vulkan.unmasked.devices[0].is_cpu;
  const Strings choosing = by_variable ? settings(run, vulkan_choosing_variables) : Strings();
  return {{.subject = vulkan_subject,
           .summary = "a program that takes Vulkan's first device computes on the CPU",
           .evidence = fmt::format("\"{}\" comes before \"{}\"{}", devices.front().name,
                                   std::ranges::find(devices, false, &ListedDevice::is_cpu)->name,
                                   by_variable ? ", because of " + join(choosing, ", ") : ""),
           .fix = by_variable ? unset_fix(choosing, run) : ""}};
}

Diagnosis lack_of_driver(const Card& gpu, const Run& run, const std::string& summary) {
  const Lack lack = why_vulkan_lacks(gpu, vulkan_facts(run).drivers, run);
  Diagnosis cause{vulkan_subject, summary, lack.evidence, lack.fix};
  cause.disables = {vulkan_subject};
  return cause;
}

Diagnoses graphics_not_given(const Run& run) {
  const auto gpu = card_that_is_wanted(run);
  if (!gpu || !lacks_graphics_capability(*gpu, run) || !settings_hiding_gpus(run).empty())
    return {};
  return {
      lack_of_driver(*gpu, run, "this container was not given the Vulkan part of NVIDIA's driver")};
}

// Empty if it is sound, as far as one can tell.
std::string flaw_of(const Icd& manifest, const Driver& driver) {
  if (!manifest.readable) return " is not there, or is not a valid manifest";
  if (manifest.real_path.empty()) return " names " + manifest.library + ", which is not there";
  const std::string missing = missing_file_in(driver.detail);
  if (!missing.empty()) return " names a driver that needs " + missing + ", which is not there";
  return names_missing_version(driver.detail) ? " names a driver that needs a newer library" : "";
}

Diagnoses manifest_broken(const Run& run) {
  if (const Strings paths = manifests_that_stop_loader(run); !paths.empty()) {
    return {{.subject = vulkan_subject,
             .summary = "no Vulkan program can start, because a manifest is not valid JSON",
             .evidence = "the loader gives VK_ERROR_OUT_OF_HOST_MEMORY on " + join(paths, ", "),
             .fix = "delete that file, or install the driver or layer that brought it again",
             .disables = vulkan_subjects(run)}};
  }
  if (!settings_hiding_gpus(run).empty() || !graphics_not_given(run).empty()) return {};
  const std::vector<Card> gpus = cards_for_vulkan(run);
  Diagnoses found;
  for (const Icd& manifest : vulkan_facts(run).drivers) {
    const Driver* driver = tried_driver(manifest, run);
    if (driver == nullptr || driver->outcome != Outcome::absent) continue;
    const std::string flaw = flaw_of(manifest, *driver);
    if (flaw.empty()) continue;
    Diagnosis& cause = found.emplace_back(
        Diagnosis{vulkan_subject, file_name(manifest.key) + flaw, driver->detail});
    const auto card = std::ranges::find_if(gpus, [&](const Card& gpu) {
      return gpu.secondary.empty() &&
             (!manifest.readable || drives_card(manifest, gpu, system_of(run.machine)));
    });
    if (card != gpus.end()) cause.disables = vulkan_subjects(run, card->vendor_id);
    if (gpus.empty()) cause.disables = {vulkan_subject};
    cause.effect = unless(card != gpus.end() && card_that_is_wanted(run), Effect::note);
  }
  return found;
}

Diagnoses vulkan_driver_missing(const Run& run) {
  const auto gpu = card_that_is_wanted(run);
  if (!gpu || !vulkan_facts(run).ordinary.devices.empty()) return {};
  return {lack_of_driver(*gpu, run, "no Vulkan driver offers " + gpu->name)};
}

Diagnoses software_only(const Run& run) {
  const auto gpu = missed_card(run);
  const std::vector<ListedDevice>& devices = vulkan_facts(run).ordinary.devices;
  if (!gpu || devices.empty()) return {};
  const Lack lack = why_vulkan_lacks(*gpu, vulkan_facts(run).drivers, run);
  return {{.subject = vulkan_subject,
           .summary = "Vulkan's programs compute on the CPU, although this machine has a GPU",
           .evidence = "their only device is \"" + devices.front().name + "\"; " + lack.evidence,
           .fix = lack.fix,
           .effect = unless(!run.machine.host.wsl, Effect::note)}};
}

constexpr FindingKind vulkan_table[] = {
    {"vulkan-layer-fails", Effect::fail, layer_fails, "vulkan crash hang",
     "A layer crashes, hangs or leaves no device in every Vulkan program. It is a `warn` if Vulkan "
     "has no GPU and was not asked for.",
     "upgrade or uninstall the overlays and recorders that brought Vulkan layers; to find the one, "
     "set VK_LOADER_DEBUG=layer"},
    {"vulkan-drivers-clash", Effect::fail, vulkan_drivers_clash, "vulkan crash hang",
     "Vulkan drivers that work alone crash when one program loads them together. A hang, or an "
     "empty list, is a `warn`.",
     "name the GPU's manifest in VK_DRIVER_FILES, or uninstall the drivers that you do not need"},
    {"vulkan-devices-hidden", Effect::warn, vulkan_devices_hidden, "vulkan",
     "A variable such as VK_DRIVER_FILES hides every GPU from Vulkan. Hiding some is a `note`.",
     "unset that variable"},
    {"vulkan-cpu-first", Effect::warn, vulkan_cpu_first, "slow",
     "Vulkan lists a software driver before the GPU, often because of MESA_VK_DEVICE_SELECT.",
     "select the device in the program, or name the GPU's manifest in VK_DRIVER_FILES"},
    {"vulkan-no-graphics-capability", Effect::warn, graphics_not_given, "vulkan",
     "A container has NVIDIA's GPU without the `graphics` capability, which Vulkan needs. It is "
     "a `note` unless Vulkan was asked for.",
     Fix("add graphics to NVIDIA_DRIVER_CAPABILITIES when you start the container")
         .or_in_pod("add graphics to NVIDIA_DRIVER_CAPABILITIES in the container's env")},
    {"vulkan-manifest-broken", Effect::warn, manifest_broken, "vulkan no-library",
     "A manifest is not valid, or a driver's library is missing or lacks another. It is a `note` "
     "unless that costs a wanted GPU, or stops the loader.",
     "install what is missing or the whole driver again; if the driver was removed, delete its "
     "manifest"},
    {"vulkan-driver-missing", Effect::warn, vulkan_driver_missing, "vulkan",
     "Vulkan was asked for, and no driver offers the GPU.", "install the GPU's Vulkan driver",
     std::nullopt, Condition::unusable},
    {"vulkan-software-only", Effect::warn, software_only, "vulkan slow",
     "On a machine with a GPU, a Vulkan program gets only lavapipe or another software driver. "
     "It is a `note` under WSL, and if CUDA has every card and Vulkan was not asked for.",
     "install the GPU's Vulkan driver", std::nullopt, Condition::unusable},
};

}  // namespace

std::optional<Severity> vulkan_ceiling(const Finding& finding, const Run& run) {
  if (finding.subject != vulkan_subject || vulkan_was_asked_for(run) ||
      was_asked_about(run, "Vulkan"))
    return std::nullopt;
  const std::vector<Card> gpus = cards_for_vulkan(run);
  const bool cuda_has_all = !gpus.empty() && std::ranges::all_of(gpus, [](const Card& gpu) {
    return gpu.vendor_id == vendor_nvidia && gpu.reach == Reach::reached;
  });
  // Mesa's software driver comes with many packages, and does not show that anyone wants Vulkan.
  const bool never_set_up =
      finding.code == "vulkan-software-only" || finding.code == "vulkan-no-graphics-capability";
  const bool wants_cuda =
      was_asked_about(run, "CUDA") || contains(run.scope.expected_backends, "cuda");
  return cuda_has_all && (never_set_up || wants_cuda) ? std::optional(Severity::note)
                                                      : std::nullopt;
}

extern constexpr Topic vulkan_topic = {95, "Vulkan", vulkan_table};

}  // namespace flopcheck
