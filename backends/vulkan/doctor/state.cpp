#include "backends/vulkan/doctor/state.hpp"

#include "backends/vulkan/manifests/known_drivers.hpp"
#include "bench/base/shell.hpp"

namespace flopcheck {
namespace {

Strings given_capabilities(const Run& run) {
  return split(variable(run, "NVIDIA_DRIVER_CAPABILITIES").value_or("compute,utility"), ", ");
}

std::string what_vulkan_finds(const Card& gpu, const Icd* own, const Run& run) {
  if (own == nullptr) return "Vulkan finds no driver for " + gpu.name;
  if (own->real_path.empty()) return own->key + " names " + own->library + ", which is not there";
  const Driver* tried = tried_driver(*own, run);
  return "the driver " + vulkan_driver_name(*own) + " does not offer " + gpu.name +
         (tried == nullptr || tried->detail.empty() ? "" : ": " + tried->detail);
}

std::string how_to_get_driver(const Card& gpu, bool installed, const Run& run) {
  if (run.machine.windows) return "install the newest driver from the GPU's maker";
  if (run.machine.host.wsl) return "none: under WSL, the GPU's maker has no Vulkan driver";
  if (gpu.driver != "nvidia") {
    return installed ? "upgrade Mesa to a release that supports this card, if there is one"
                     : "install Mesa's Vulkan drivers; on Debian and Ubuntu they are "
                       "mesa-vulkan-drivers";
  }
  if (lacks_graphics_capability(gpu, run)) {
    const std::string wanted = join(given_capabilities(run), ",") + ",graphics";
    return run.machine.host.in_pod
               ? "set NVIDIA_DRIVER_CAPABILITIES to " + wanted + " in the container's env"
               : fix_with("start the container with the graphics capability",
                          "-e " + shell_word("NVIDIA_DRIVER_CAPABILITIES=" + wanted));
  }
  if (run.machine.host.container.empty()) {
    return "install the Vulkan part of NVIDIA's driver, which has nvidia_icd.json and "
           "libGLX_nvidia.so.0";
  }
  return installed ? "install libegl1 and libxext6 in the container"
                   : "update NVIDIA's container toolkit on the host, which is to pass "
                     "nvidia_icd.json and its library in";
}

}  // namespace

Strings settings_hiding_gpus(const Run& run) {
  const VulkanFacts& vulkan = vulkan_facts(run);
  return was_answered(vulkan.ordinary) && gpu_count(vulkan.unmasked) > gpu_count(vulkan.ordinary)
             ? settings(run, vulkan_choosing_variables)
             : Strings();
}

Lack why_vulkan_lacks(const Card& gpu, const std::vector<Icd>& drivers, const Run& run) {
  const auto found = std::ranges::find_if(
      drivers, [&](const Icd& driver) { return drives_card(driver, gpu, system_of(run.machine)); });
  const Icd* own = found == drivers.end() ? nullptr : &*found;
  const std::string seen = what_vulkan_finds(gpu, own, run);
  // Without a listing to compare with, a variable that replaces the search is the likely cause.
  const Strings hiding = was_answered(vulkan_facts(run).unmasked)
                             ? settings_hiding_gpus(run)
                             : settings(run, {"VK_DRIVER_FILES", "VK_ICD_FILENAMES"});
  if (!hiding.empty())
    return {"Vulkan does not list " + gpu.name + " under " + join(hiding, ", "),
            unset_fix(hiding, run)};
  return {lacks_graphics_capability(gpu, run) ? seen + "; NVIDIA_DRIVER_CAPABILITIES lacks graphics"
                                              : seen,
          how_to_get_driver(gpu, own != nullptr && !own->real_path.empty(), run)};
}

bool lacks_graphics_capability(const Card& gpu, const Run& run) {
  const Strings given = given_capabilities(run);
  return gpu.driver == "nvidia" && !run.machine.host.container.empty() && !run.machine.host.wsl &&
         !contains(given, "graphics") && !contains(given, "all");
}

std::string unset_fix(const Strings& settings, const Run& run) {
  Strings names;
  for (const std::string& setting : settings) names.push_back(setting.substr(0, setting.find('=')));
  return fix_with("let the loader choose by itself", unset_command(names, system_of(run.machine)));
}

const Driver* tried_driver(const Icd& manifest, const Run& run) {
  const Backend* backend = find_backend(run.inventory, vulkan_backend);
  if (backend == nullptr) return nullptr;
  const auto driver = std::ranges::find(backend->drivers, manifest.key, &Driver::key);
  return driver == backend->drivers.end() ? nullptr : &*driver;
}

}  // namespace flopcheck
