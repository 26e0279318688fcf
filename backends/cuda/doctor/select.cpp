#include "backends/cuda/doctor/state.hpp"

#include "bench/machine/selection/card_lists.hpp"
#include "bench/machine/selection/selector.hpp"
#include "bench/model/vendors.hpp"

namespace flopcheck {
namespace {

// Windows' shells take an empty value for "remove the variable", which would show every GPU.
const std::string no_gpu_on_windows = "-1";

bool has_unlisted_gpus(const Facts& present) {
  const Backend* cuda = find_backend(present.inventory, "cuda");
  const bool listed = cuda != nullptr && cuda->state == PluginState::loaded && !was_blocked(*cuda);
  return !listed && found_library(present.machine.libraries, "libcuda.so.1") != nullptr &&
         variable(present, nvidia_list) != "";
}

}  // namespace

void hide_from_cuda(Selector& selector) {
  if (list_of(selector.cards.front(), selector.present) == nvidia_list) return;
  if (has_unlisted_gpus(selector.present)) {
    selector.selection.notices.emplace_back(
        "CUDA's GPUs were not judged, so the program still sees them");
    return;
  }
  std::vector<Device> shown;
  if (!selector.add_kept(nvidia_list, shown)) return;
  selector.selection.variables.merge(
      shown.empty()
          ? Properties{{nvidia_list, selector.present.machine.windows ? no_gpu_on_windows : ""}}
          : showing_only(shown, selector.present));
  // ROCm's programs follow CUDA's list unless they have their own.
  const auto is_amd = [](const Device& gpu) { return gpu.vendor_id == vendor_amd; };
  const size_t amd_cards =
      std::max(std::ranges::count(selector.present.machine.pci, vendor_amd, &PciDevice::vendor_id),
               std::ranges::count_if(selector.cards, is_amd));
  if (amd_cards > 0 && !variable(selector.present, hip_list))
    selector.selection.variables.try_emplace(hip_list, first_places(amd_cards));
}

}  // namespace flopcheck
