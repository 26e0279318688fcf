// Device files that this process may not open.
#include <fmt/format.h>

#include "backends/cuda/doctor/state.hpp"
#include "bench/judge/catalog.hpp"
#include "bench/machine/cards/cards.hpp"
#include "bench/machine/queries.hpp"
#include "bench/machine/vendors.hpp"

namespace flopcheck {
namespace {

// Those that this GPU needs.
Strings nodes_of(const Card& gpu, const Run& run) {
  if (gpu.vendor_id == vendor_amd) return {gpu.render_node, "/dev/kfd"};
  const std::vector<KernelGpu>& known = run.machine.nvidia.gpus;
  if (gpu.driver != "nvidia") return {gpu.render_node};
  const auto own = std::ranges::find(known, gpu.address, &KernelGpu::address);
  return {"/dev/nvidiactl", "/dev/nvidia-uvm", own == known.end() ? "" : own->node};
}

struct Refusals {
  std::vector<const Node*> nodes;
  Strings subjects;
};

Refusals refusals(const Run& run, const std::string& error) {
  Refusals refused;
  // A Jetson's.
  const Node* tegra = find_node(run, "/dev/nvmap");
  if (tegra != nullptr && tegra->error == error && cuda_is_down(run))
    return {{tegra}, stops_cuda(run, "", "").disables};
  for (const Card& gpu : cards_on_bus(run)) {
    for (const std::string& path : gpu.reach == Reach::unreached ? nodes_of(gpu, run) : Strings()) {
      const Node* node = find_node(run, path);
      if (node == nullptr || node->error != error) continue;
      add_once(refused.nodes, node);
      refused.subjects.push_back(gpu.address);
      append(refused.subjects, gpu.vendor_id != vendor_nvidia ? Strings{"opencl", vulkan_backend}
                               : cuda_is_down(run)            ? stops_cuda(run, "", "").disables
                                                              : Strings());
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
                  : run.machine.host.container.empty()
                      ? "join the group " + group + " and log in again"
                      : "start the container with `--group-add " + group + "`",
           .effect = unless(subjects.front() == "cuda:nvidia:", Effect::warn),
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
     "create the container again; to keep it from recurring, pass the devices explicitly or "
     "through CDI"},
};

}  // namespace

Topic access_topic() {
  return {40, "Access to GPUs", access_table, false, System::gnu_linux};
}

}  // namespace flopcheck
