// Would a program of `doctor --for` get a GPU from Vulkan?
#include "backends/vulkan/doctor/state.hpp"

#include "backends/vulkan/manifests/known_drivers.hpp"
#include "bench/judge/lacks.hpp"
#include "bench/machine/cards/cards.hpp"

namespace flopcheck {
namespace {

Lacks lacks_vulkan_card(const Card& gpu, const std::vector<Icd>& drivers, const Run& run) {
  const bool has_driver = std::ranges::any_of(drivers, [&](const Icd& driver) {
    return drives_card(driver, gpu, System::gnu_linux) && !driver.real_path.empty();
  });
  if (has_driver) {
    // Only a listing can show that a driver which is there does not work.
    if (Lacks lack = lacks_card(gpu, run); lack || !was_answered(vulkan_facts(run).ordinary))
      return lack;
  }
  Lack lack = why_vulkan_lacks(gpu, drivers, run);
  if (std::ranges::any_of(drivers, is_software_driver))
    lack.evidence += "; so it would compute on llvmpipe";
  return lack;
}

// Of a listing that has GPUs.
Lacks all_vulkan_gpus_fail(const Run& run) {
  std::vector<Device> gpus = vulkan_devices(run.inventory);
  std::erase_if(gpus, [](const Device& device) { return device.type == DeviceType::cpu; });
  const bool all_failed = !gpus.empty() && std::ranges::all_of(gpus, [&](const Device& gpu) {
    return has_failed(run, [&](const Device& measured) { return measured.id == gpu.id; });
  });
  return all_failed ? Lacks(Lack{"every GPU that Vulkan lists has a fault"}) : std::nullopt;
}

}  // namespace

Lacks lacks_vulkan(const std::optional<std::vector<Icd>>& found, const Run& run) {
  const VulkanListing& listing = vulkan_facts(run).ordinary;
  if (is_broken(listing, run.inventory)) return Lack{"no program gets as far as its devices"};
  if (gpu_count(listing) > 0) return all_vulkan_gpus_fail(run);
  if (run.machine.windows) {
    Strings suitable;
    const VulkanAdapters windows = part_of<VulkanPart>(run).windows.value_or(VulkanAdapters());
    for (const auto& one : windows.adapters) {
      if (one.has_vulkan) suitable.push_back(one.address);
    }
    return lacks_adapter(run, 0, suitable);
  }
  if (!found) return Lack{"its drivers were not looked for", "", true};
  const std::vector<Icd>& drivers = *found;
  Lacks first;
  for (const Card& gpu : known_cards(run)) {
    const Lacks lack = lacks_vulkan_card(gpu, drivers, run);
    if (!lack) return std::nullopt;
    if (!first) first = lack;
  }
  if (first) return first;
  // As on an Arm board, whose GPU is on no PCI bus.
  const bool may_have = !was_answered(listing) && std::ranges::any_of(drivers, is_unknown_driver) &&
                        std::ranges::any_of(run.machine.nodes, [](const Node& node) {
                          return node.path.starts_with("/dev/dri/") || node.path == "/dev/dxg";
                        });
  return Lack{
      std::string("this machine shows no GPU") + (std::ranges::any_of(drivers, is_software_driver)
                                                      ? ", so it would compute on llvmpipe"
                                                      : ""),
      "", may_have};
}

}  // namespace flopcheck
