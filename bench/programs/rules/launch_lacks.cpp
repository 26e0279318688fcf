// How a launcher, a service or a sandbox keeps a program from a GPU that works.
#include <fmt/format.h>

#include "backends/cuda/doctor/facts.hpp"
#include "bench/base/shell.hpp"
#include "bench/machine/cards/cards.hpp"
#include "bench/machine/queries.hpp"
#include "bench/model/vendors.hpp"
#include "bench/programs/rules/api_lacks.hpp"
#include "bench/vendors/nvidia/facts.hpp"

namespace flopcheck {
namespace {

// The list ends at the first entry that is no GPU.
bool hides_all(const std::string& value, Api api, const Run& run) {
  const int64_t gpus =
      std::max(std::ranges::count(known_cards(run), vendor_of_api(api), &Card::vendor_id),
               api == Api::rocm ? 0 : std::ssize(cuda_start(run).gpus));
  const auto first = parse_count(value.substr(0, value.find(',')));
  return value.empty() || value.starts_with('-') || (first && gpus > 0 && *first >= gpus);
}

Lacks hidden_by_variable(Api api, const Program& program, const Run& run) {
  const std::string starter = program.service ? "service" : "launcher";
  for (const auto& [name, value] : program.variables) {
    const bool applies =
        name == "CUDA_VISIBLE_DEVICES"
            ? api == Api::cuda || api == Api::nvenc || api == Api::rocm
            : api == Api::rocm && (name == "HIP_VISIBLE_DEVICES" || name == "ROCR_VISIBLE_DEVICES");
    if (applies && hides_all(value, api, run))
      return Lack{fmt::format("its {} sets {}=\"{}\", which hides every GPU", starter, name, value),
                  "take that variable out of the " + starter + "; GPUs are counted from 0"};
  }
  return std::nullopt;
}

Lacks denied_to_service(Api api, const Service& service, const Run& run) {
  if (!service.sees_devices) {
    return Lack{"its service has PrivateDevices on, which hides the GPU's device files",
                fix_with("set PrivateDevices=no under [Service], and restart it",
                         "sudo systemctl edit " + shell_word(service.unit))};
  }
  const auto gpu = card_for(api, run);
  if (!gpu || service.user == "root") return std::nullopt;
  const bool needs_makers_nodes = gpu->vendor_id == vendor_nvidia || api == Api::rocm;
  for (const std::string& path : needs_makers_nodes ? vendor_of(gpu->vendor_id).nodes(*gpu, run)
                                                    : Strings{gpu->render_node}) {
    const Node* node = find_node(run, path);
    if (node == nullptr || node->mode.size() < 2) continue;
    // The last two digits are for the group and for all others, and 6 is reading and writing.
    const bool open_to_group = node->mode[node->mode.size() - 2] >= '6';
    if (node->mode.back() >= '6' || (open_to_group && contains(service.groups, node->group)))
      continue;
    if (!open_to_group) {
      return Lack{
          fmt::format(
              "its service runs as {}, and {} has the mode {}, so only its owner may open it",
              service.user, path, node->mode),
          "give that file the mode 0660 and a group that the service has, with a udev rule"};
    }
    return Lack{fmt::format("its service runs as {}, who is not in the group {} that may open {}",
                            service.user, node->group, path),
                fix_with("add that user to the group",
                         fmt::format("sudo usermod -aG {} {} && sudo systemctl restart {}",
                                     shell_word(node->group), shell_word(service.user),
                                     shell_word(service.unit)))};
  }
  return std::nullopt;
}

}  // namespace

Lacks kept_out_by_sandbox(Api api, const Program& program, const Run& run) {
  if (!program.sandbox) return std::nullopt;
  const auto& [kind, name, gets_gpu, nvidia_drivers, has_mesa] = *program.sandbox;
  if (!gets_gpu) {
    return Lack{
        "its " + kind + " may not open the GPU's device files",
        fix_with("allow that", kind == "Snap"
                                   ? "sudo snap connect " + shell_word(name + ":opengl")
                                   : "flatpak override --user --device=dri " + shell_word(name))};
  }
  const auto gpu = card_for(api, run);
  const std::string release = nvidia_driver_release(run);
  if (kind == "Snap" || !gpu || gpu->vendor_id != vendor_nvidia || release.empty() ||
      contains(nvidia_drivers, release))
    return std::nullopt;
  return Lack{
      "the host's driver is " + release + ", and Flatpak has NVIDIA's libraries " +
          (nvidia_drivers.empty() ? "for none" : "only for " + join(nvidia_drivers, ", ")),
      fix_with("install the matching libraries",
               "flatpak install flathub " + shell_word("org.freedesktop.Platform.GL.nvidia-" +
                                                       replaced(release, ".", "-")))};
}

Lacks kept_out_by_launch(Api api, const Program& program, const Run& run) {
  if (Lacks lack = hidden_by_variable(api, program, run)) return lack;
  if (Lacks lack = kept_out_by_sandbox(api, program, run)) return lack;
  return program.service ? denied_to_service(api, *program.service, run) : std::nullopt;
}

}  // namespace flopcheck
