#include "bench/verdict/pick/device_variables.hpp"

#include <fmt/format.h>

#include "bench/facts/identity.hpp"
#include "bench/facts/vendors.hpp"
#include "bench/verdict/cards.hpp"
#include "bench/verdict/evidence.hpp"
#include "bench/verdict/obstacles.hpp"
#include "bench/verdict/vulkan_state.hpp"

namespace flopcheck {
namespace {

// A device's entry in such a list: the inherited one at its place, or failing that its place.
std::string entry_for(const Device& device, const std::string& list, const Run& present) {
  const Strings inherited = split(variable(present, list).value_or(""), ",");
  const size_t place = device.index_in_driver;
  return place < inherited.size() ? trim(inherited[place]) : std::to_string(place);
}

const std::string cuda_list = "CUDA_VISIBLE_DEVICES";

// Its shells take an empty value for "remove the variable", which would show every GPU.
const std::string no_gpu_on_windows = "-1";

bool is_uuid(const std::string& card) {
  return card.starts_with("GPU-") || card.starts_with("MIG-");
}

class Selector {
 public:
  Selector(const std::vector<Device>& winners, const Run& present, const Run& judged,
           const Strings& patterns)
      : winners_(winners), present_(present), judged_(judged), patterns_(patterns) {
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
    const std::string own_list = list_of(cards_.front());
    if (!own_list.empty()) narrow(own_list, true);
    // A program that could use CUDA must not take a GPU that was not chosen.
    if (own_list != cuda_list) narrow(cuda_list, false);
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

  // The variable that chooses among its driver's GPUs; empty if there is none.
  std::string list_of(const Device& device) const {
    if (device.driver == "nvidia" || is_uuid(card_of(device, present_.inventory))) return cuda_list;
    return device.driver == "amd"         ? "ROCR_VISIBLE_DEVICES"
           : device.driver == "intel-gpu" ? "ZE_AFFINITY_MASK"
                                          : "";
  }

  std::string entry_of(const Device& device, const std::string& list) const {
    const std::string card = card_of(device, present_.inventory);
    return is_uuid(card) ? card : entry_for(device, list, present_);
  }

  // Where the program gets what it is looking for, a GPU that was too busy to measure, or that
  // --device leaves out, may be hidden too.
  bool may_hide(const Device& gpu, bool gets_another) const {
    const auto means = [&](const std::string& pattern) { return matches(gpu, pattern); };
    if (gets_another && !patterns_.empty() && std::ranges::none_of(patterns_, means)) return true;
    return std::ranges::any_of(judged_.devices, [&](const DeviceRun& run) {
      if (!is_same(gpu, run.device)) return false;
      if (!gpu.unsupported.empty())
        return is_needless_way(gpu, judged_) || (run.device.id != gpu.id && run.verified);
      return run.verified || has_fault(run) || gets_another;
    });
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

  void narrow(const std::string& list, bool has_winners) {
    if (!has_winners && cuda_has_unlisted_gpus()) {
      selection_.notices.emplace_back(
          "CUDA's GPUs were not judged, so the program still sees them");
      return;
    }
    Strings entries;
    for (const Device& winner : has_winners ? cards_ : std::vector<Device>())
      entries.push_back(entry_of(winner, list));
    bool hides = false;
    for (const Device& gpu : others_) {
      if (list_of(gpu) != list) continue;
      if (may_hide(gpu, has_winners)) {
        hides = true;
        tell_hidden(gpu, list);
      } else {
        add_once(entries, entry_of(gpu, list));
        tell_kept(gpu);
      }
    }
    // ROCm's programs follow CUDA's list too.
    const auto is_amd = [](const Device& gpu) {
      return gpu.vendor_id == vendor_amd && gpu.type != DeviceType::cpu;
    };
    const bool has_amd = std::ranges::any_of(devices_of(present_.inventory), is_amd);
    if (has_winners || hides || (entries.empty() && !has_amd))
      selection_.variables[list] =
          entries.empty() && present_.machine.windows ? no_gpu_on_windows : join(entries, ",");
    if (hides && !has_winners && is_amd(cards_.front())) keep_winners_for_hip();
  }

  // This list comes before CUDA's, and counts within ROCR_VISIBLE_DEVICES. Where that is not ours,
  // the winners' places are not known, and all of ROCm's GPUs stay.
  void keep_winners_for_hip() {
    const size_t count =
        cards_.front().driver == "amd"
            ? winners_.size()
            : std::ranges::count(present_.machine.pci, vendor_amd, &PciDevice::vendor_id);
    Strings places;
    for (size_t place = 0; place < std::max(count, winners_.size()); ++place)
      places.push_back(std::to_string(place));
    selection_.variables["HIP_VISIBLE_DEVICES"] = join(places, ",");
  }

  void narrow_opencl() {
    const Device& first = winners_.front();
    const auto icd = std::ranges::find(present_.machine.icds, first.driver_key, &Icd::key);
    if (first.backend != "opencl" || icd == present_.machine.icds.end()) return;
    std::vector<Device> elsewhere = others_;
    std::erase_if(elsewhere, [&](const Device& gpu) {
      return gpu.backend != "opencl" || gpu.driver_key == first.driver_key;
    });
    const auto kept = std::ranges::find_if(elsewhere, [&](const Device& gpu) {
      return !may_hide(gpu, first.type != DeviceType::cpu || !patterns_.empty());
    });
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
             may_hide(gpu, first.type != DeviceType::cpu || !patterns_.empty());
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
  std::vector<Device> cards_;   // The winners, as the first backend lists them.
  std::vector<Device> others_;  // The GPUs that did not win.
  std::vector<Device> others_of_vulkan_;
  std::vector<Device> told_;
  Selection selection_;
};

}  // namespace

Selection select_winners(const std::vector<Device>& winners, const Run& present, const Run& judged,
                         const Strings& patterns) {
  return Selector(winners, present, judged, patterns).select();
}

}  // namespace flopcheck
