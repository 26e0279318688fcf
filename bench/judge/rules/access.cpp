// Device files that this process may not open.
#include <fmt/format.h>

#include "bench/machine/cards/cards.hpp"
#include "bench/machine/queries.hpp"
#include "bench/model/vendors.hpp"

namespace flopcheck {
namespace {

struct Refusals {
  std::vector<const Node*> nodes;
  Subjects subjects;
};

// The backends that lose the card with its device files.
Subjects backends_without(const Card& gpu, const Run& run) {
  const Component& first = first_backend_for(gpu.vendor_id);
  if (gpu.vendor_id == vendor_nvidia) return disabled_with_backend(gpu.vendor_id, run);
  Subjects subjects = {subject_of(first)};
  for (const Component& one : components()) {
    if (one.backend.is_secondary) subjects.push_back(subject_of(one));
  }
  return subjects;
}

Refusals refusals(const Run& run, const std::string& error) {
  // A Jetson's GPU is on no bus.
  const Node* tegra = find_node(run, "/dev/nvmap");
  const Subjects down = disabled_with_backend(vendor_nvidia, run);
  if (tegra != nullptr && tegra->error == error && !down.empty()) return {{tegra}, down};
  Refusals refused;
  for (const Card& gpu : cards_on_bus(run)) {
    if (gpu.reach != Reach::unreached) continue;
    const Strings own = vendor_of(gpu.vendor_id).nodes(gpu, run);
    for (const std::string& path : own.empty() ? Strings{gpu.render_node} : own) {
      const Node* node = find_node(run, path);
      if (node == nullptr || node->error != error) continue;
      add_once(refused.nodes, node);
      refused.subjects.emplace_back(gpu);
      append(refused.subjects, backends_without(gpu, run));
    }
  }
  return refused;
}

Diagnoses node_denied(const Run& run) {
  const auto [nodes, subjects] = refusals(run, "EACCES");
  if (nodes.empty()) return {};
  Strings seen;
  for (const Node* node : nodes) {
    seen.push_back(fmt::format("{} (mode {}, group {})", node->path, node->mode, node->group));
  }
  const std::string& group = nodes.front()->group;
  return {{.subject = subjects.front(),
           .summary = "this user may not open the GPU's device files",
           .evidence = "permission is denied for " + join(seen, ", "),
           .fix = group == "root" ? "give those files a group and the mode 0660, by a udev rule or "
                                    "NVreg_DeviceFileGID, and join that group"
                  : run.machine.host.in_pod ? "add the number of the group " + group +
                                                  " to the pod's securityContext.supplementalGroups"
                  : run.machine.host.container.empty()
                      ? "join the group " + group + " and log in again"
                      : "start the container with `--group-add " + group + "`",
           .effect = unless(subjects.front().kind == Subject::driver, Effect::warn),
           .disables = subjects}};
}

Diagnoses container_lost_gpu(const Run& run) {
  const auto [nodes, subjects] = refusals(run, "EPERM");
  if (nodes.empty()) return {};
  return {{.subject = subjects.front(),
           .summary = "this process's control group has lost its access to the GPU",
           .evidence = nodes.front()->path + " exists, and opening it is not permitted (EPERM)",
           .effect = Effect::warn,
           .disables = subjects}};
}

constexpr FindingKind access_table[] = {
    {"gpu-node-denied", Effect::fail, node_denied, "100 cl-1001 cl-1 permission kfd no-gpu",
     "This user may not open /dev/nvidia*, /dev/dri/renderD* or /dev/kfd.",
     "join the group that owns the file, and log in again"},
    {"container-lost-gpu", Effect::fail, container_lost_gpu, "100 nvml-unknown no-gpu",
     "A device control group forbids a GPU's files, as it does after a systemd reload under a "
     "running container.",
     Fix("create the container again; to keep it from recurring, pass the devices explicitly or "
         "through CDI")
         .or_in_pod("delete the pod, so that a new one starts; to keep it from recurring, turn on "
                    "CDI in the GPU Operator, or PASS_DEVICE_SPECS in the device plugin")},
};

}  // namespace

extern constexpr Topic access_topic = {40, "Access to GPUs", access_table, System::gnu_linux};

}  // namespace flopcheck
