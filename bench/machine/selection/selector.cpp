#include "bench/machine/selection/selector.hpp"

#include <fmt/format.h>

#include "backends/vulkan/doctor/state.hpp"
#include "bench/judge/obstacles.hpp"
#include "bench/machine/cards/cards.hpp"
#include "bench/machine/identity.hpp"
#include "bench/machine/queries.hpp"
#include "bench/machine/selection/card_lists.hpp"
#include "bench/machine/vendors.hpp"

namespace flopcheck {
namespace {

// Its shells take an empty value for "remove the variable", which would show every GPU.
const std::string no_gpu_on_windows = "-1";

class Selector {
 public:
  Selector(const std::vector<Device>& winners, const Run& present, const Run& judged,
           const Strings& patterns, const Strings& busy)
      : winners_(winners), present_(present), judged_(judged), patterns_(patterns), busy_(busy) {
    for (const Device& device : devices_of(present.inventory)) {
      const auto is_it = [&](const Device& winner) { return is_same(winner, device); };
      if (device.type != DeviceType::cpu && std::ranges::none_of(winners, is_it))
        (device.backend == vulkan_backend ? others_of_vulkan_ : others_).push_back(device);
    }
    for (const Device& winner : winners) cards_.push_back(first_way_to(winner));
  }

  Selection select() {
    Strings ids;
    for (const Device& winner : winners_) ids.push_back(winner.id);
    selection_.variables["FLOPCHECK_DEVICE"] = join(ids, ",");
    const std::string own_list = list_of(cards_.front(), present_);
    if (!own_list.empty()) narrow_own_list(own_list);
    // A program that could use CUDA must not take a GPU that was not chosen.
    if (own_list != cuda_list) hide_from_cuda();
    narrow_opencl();
    narrow_vulkan();
    return selection_;
  }

 private:
  bool is_same(const Device& one, const Device& other) const {
    return one.id == other.id || same_card(one, other, present_.inventory);
  }

  // The makers' variables count cards as their compute runtimes do, and Vulkan does not.
  Device first_way_to(const Device& winner) const {
    for (const Device& device : devices_of(present_.inventory)) {
      if (winner.backend == vulkan_backend && is_same(winner, device)) return device;
    }
    return winner;
  }

  bool is_busy(const Device& gpu) const {
    return std::ranges::any_of(devices_of(present_.inventory), [&](const Device& way) {
      return contains(busy_, way.id) && is_same(gpu, way);
    });
  }

  // Where the program gets what it is looking for, a GPU that is busy, or that
  // --device leaves out, may be hidden too.
  bool may_hide(const Device& gpu, bool gets_another) const {
    if (is_busy(gpu)) return gets_another;
    const auto means = [&](const std::string& pattern) { return matches(gpu, pattern); };
    if (gets_another && !patterns_.empty() && std::ranges::none_of(patterns_, means)) return true;
    return std::ranges::any_of(judged_.devices, [&](const DeviceRun& run) {
      if (!is_same(gpu, run.device)) return false;
      if (!gpu.unsupported.empty())
        return is_needless_way(gpu, judged_) || (run.device.id != gpu.id && run.verified);
      return run.verified || has_fault(run) || gets_another;
    });
  }

  // For the variables that choose a driver.
  bool gets_another_than(const Device& gpu) const {
    return winners_.front().type != DeviceType::cpu || (!patterns_.empty() && !is_busy(gpu));
  }

  void tell(const Device& gpu, const std::string& what) {
    if (std::ranges::any_of(told_, [&](const Device& other) { return is_same(gpu, other); }))
      return;
    told_.push_back(gpu);
    selection_.notices.push_back(fmt::format("{} (\"{}\") {}", gpu.id, gpu.name, what));
  }

  void tell_hidden(const Device& gpu, const std::string& variable) {
    tell(gpu, "was not chosen, so " + variable + " hides it from the program");
  }

  void tell_kept(const Device& gpu) {
    if (is_busy(gpu)) return tell(gpu, "is busy, and the program still sees it");
    tell(gpu, "was not judged, so the program still sees it" +
                  (gpu.unsupported.empty() ? "" : ": " + gpu.unsupported));
  }

  bool cuda_has_unlisted_gpus() const {
    const Backend* cuda = find_backend(present_.inventory, "cuda");
    const bool listed =
        cuda != nullptr && cuda->state == PluginState::loaded && !was_blocked(*cuda);
    return !listed && found_library(present_.machine.libraries, "libcuda.so.1") != nullptr &&
           variable(present_, cuda_list) != "";
  }

  // Adds those of the list's other GPUs that must stay in sight. Gives whether any may be hidden.
  bool add_kept(const std::string& list, std::vector<Device>& shown) {
    const bool gets_another = !shown.empty();
    bool hides = false;
    for (const Device& gpu : others_) {
      if (list_of(gpu, present_) != list) continue;
      const auto is_it = [&](const Device& other) { return is_same(gpu, other); };
      if (may_hide(gpu, gets_another)) {
        hides = true;
        tell_hidden(gpu, list);
      } else if (std::ranges::none_of(shown, is_it)) {
        shown.push_back(gpu);
        tell_kept(gpu);
      }
    }
    return hides;
  }

  void narrow_own_list(const std::string& list) {
    std::vector<Device> shown = cards_;
    const auto is_nvidia = [&](const Device& gpu) { return list_of(gpu, present_) == cuda_list; };
    const bool hides = add_kept(list, shown) || (cards_.front().backend == vulkan_backend &&
                                                 std::ranges::any_of(others_of_vulkan_, is_nvidia));
    const bool come_first = std::ranges::all_of(
        cards_, [&](const Device& card) { return card.index_in_driver < cards_.size(); });
    if (list != cuda_list || hides || !come_first)
      selection_.variables.merge(showing_only(shown, present_));
  }

  void hide_from_cuda() {
    if (cuda_has_unlisted_gpus()) {
      selection_.notices.emplace_back(
          "CUDA's GPUs were not judged, so the program still sees them");
      return;
    }
    std::vector<Device> shown;
    if (!add_kept(cuda_list, shown)) return;
    selection_.variables.merge(
        shown.empty() ? Properties{{cuda_list, present_.machine.windows ? no_gpu_on_windows : ""}}
                      : showing_only(shown, present_));
    // ROCm's programs follow CUDA's list unless they have their own.
    const auto is_amd = [](const Device& gpu) { return gpu.vendor_id == vendor_amd; };
    const size_t amd_cards =
        std::max(std::ranges::count(present_.machine.pci, vendor_amd, &PciDevice::vendor_id),
                 std::ranges::count_if(cards_, is_amd));
    if (amd_cards > 0 && !variable(present_, hip_list))
      selection_.variables.try_emplace(hip_list, first_places(amd_cards));
  }

  void narrow_opencl() {
    const Device& first = winners_.front();
    const auto icd = std::ranges::find(present_.machine.icds, first.driver_key, &Icd::key);
    if (first.backend != "opencl" || icd == present_.machine.icds.end()) return;
    std::vector<Device> elsewhere = others_;
    std::erase_if(elsewhere, [&](const Device& gpu) {
      return gpu.backend != "opencl" || gpu.driver_key == first.driver_key;
    });
    const auto kept = std::ranges::find_if(
        elsewhere, [&](const Device& gpu) { return !may_hide(gpu, gets_another_than(gpu)); });
    if (kept != elsewhere.end()) return tell_kept(*kept);
    if (present_.machine.windows) {
      for (const Device& gpu : elsewhere)
        tell(gpu, "was not chosen, but Windows cannot hide an OpenCL driver");
      return;
    }
    for (const Device& gpu : elsewhere) tell_hidden(gpu, "OCL_ICD_VENDORS");
    // Each of the two loaders follows one of these. The library's own name works from any folder.
    selection_.variables["OCL_ICD_VENDORS"] = selection_.variables["OCL_ICD_FILENAMES"] =
        icd->library;
  }

  void narrow_vulkan() {
    const Device& first = winners_.front();
    if (first.backend != vulkan_backend) return;
    const auto is_elsewhere = [&](const Device& gpu) { return gpu.driver_key != first.driver_key; };
    const bool hides = std::ranges::all_of(others_of_vulkan_, [&](const Device& gpu) {
      return !is_elsewhere(gpu) || is_withheld_way(gpu, present_) ||
             may_hide(gpu, gets_another_than(gpu));
    });
    // The second is for older loaders.
    if (hides) {
      selection_.variables["VK_DRIVER_FILES"] = selection_.variables["VK_ICD_FILENAMES"] =
          first.driver_key;
    }
    for (const Device& gpu : others_of_vulkan_) {
      if (hides && is_elsewhere(gpu)) {
        tell_hidden(gpu, "VK_DRIVER_FILES");
        continue;
      }
      selection_.notices.push_back(fmt::format(
          "{} (\"{}\") was not chosen, but a Vulkan program still sees it", gpu.id, gpu.name));
      // Mesa's layer then lists the winner first, whoever made it.
      if (!first.pci_address.empty() && !present_.machine.windows)
        selection_.variables["DRI_PRIME"] = "pci-" + join(split(first.pci_address, ":."), "_");
    }
  }

  const std::vector<Device>& winners_;
  const Run& present_;
  const Run& judged_;
  const Strings& patterns_;
  const Strings& busy_;
  std::vector<Device> cards_;   // The winners, as the first backend lists them.
  std::vector<Device> others_;  // The GPUs that did not win.
  std::vector<Device> others_of_vulkan_;
  std::vector<Device> told_;
  Selection selection_;
};

}  // namespace

Selection select_winners(const std::vector<Device>& winners, const Run& present, const Run& judged,
                         const Strings& patterns, const Strings& busy) {
  return Selector(winners, present, judged, patterns, busy).select();
}

}  // namespace flopcheck
