#include "bench/machine/cards/withheld.hpp"

#include "bench/base/version.hpp"
#include "bench/machine/queries.hpp"
#include "bench/machine/vendors.hpp"

namespace flopcheck {
namespace {

size_t count_nvidia_gpu_nodes(const Facts& run) {
  return std::ranges::count_if(run.machine.nodes, [](const Node& node) {
    return parse_count(replaced(node.path, "/dev/nvidia", "")).has_value();
  });
}

std::string withheld_by_mask(const Facts& run) {
  const auto mask = cuda_mask(run);
  if (!mask || (mask->end != ListEnd::complete && mask->end != ListEnd::deliberate) ||
      !mask->misread.empty()) {
    return "";
  }
  const size_t named = mask->indices.size() + std::min<size_t>(mask->mig_entries, 1);
  // Outside a job, hiding every GPU is more often a leftover than a wish.
  const bool as_meant =
      named == 0 ? !run.machine.host.job.empty() : run.machine.cuda.gpus.size() >= named;
  return as_meant ? settings(run, {"CUDA_VISIBLE_DEVICES"}).front() + " leaves it out" : "";
}

// AMD's and Intel's variables.
std::string withheld_by_list(const Card& gpu, const Facts& run) {
  const Strings names = gpu.vendor_id == vendor_amd
                            ? Strings{"ROCR_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL"}
                            : Strings{"ZE_AFFINITY_MASK"};
  // Vulkan heeds none of them.
  const auto listed = std::ranges::count_if(devices_of(run.inventory), [&](const Device& device) {
    return device.vendor_id == gpu.vendor_id && device.backend != vulkan_backend;
  });
  for (const std::string& name : names) {
    const auto value = variable(run, name);
    if (value && listed >= std::ssize(split(*value, ",")))
      return settings(run, {name}).front() + " leaves it out";
  }
  return "";
}

// Once a process has a MIG instance, CUDA shows it no other card.
bool is_beside_mig(const Card& gpu, const Machine& machine) {
  const std::vector<NvidiaGpu>& known = machine.nvml.gpus;
  const auto own = std::ranges::find(known, gpu.address, &NvidiaGpu::address);
  return !machine.cuda.gpus.empty() && own != known.end() &&
         (!own->mig || own->mig_instances > 0) &&
         std::ranges::any_of(known, [](const NvidiaGpu& other) { return other.mig_instances > 0; });
}

// On a host, the kernel module lists every card that it holds, and their nodes count from 0.
bool kernel_list_is_masked(const Facts& run) {
  const Machine& machine = run.machine;
  const std::vector<KernelGpu>& listed = machine.nvidia.gpus;
  const bool has_gaps = std::ranges::any_of(listed, [&](const KernelGpu& gpu) {
    return version_part(gpu.node, 0) >= std::ssize(listed);
  });
  return (listed.empty() || has_gaps) && count_nvidia_gpu_nodes(run) == machine.cuda.gpus.size();
}

}  // namespace

std::string why_withheld(const Card& gpu, const Facts& run) {
  const Machine& machine = run.machine;
  if (gpu.driver == "vfio-pci" || gpu.driver == "pci-stub") {
    return gpu.driver + " holds it for a virtual machine";
  }
  const bool nvidia = gpu.vendor_id == vendor_nvidia;
  if (machine.windows) return nvidia ? withheld_by_mask(run) : withheld_by_list(gpu, run);
  const auto known = std::ranges::find(machine.nvidia.gpus, gpu.address, &KernelGpu::address);
  const bool has_minor = known != machine.nvidia.gpus.end();
  const Node* node = find_node(run, has_minor ? known->node : gpu.render_node);
  const Node* control = nvidia ? find_node(run, "/dev/nvidiactl") : nullptr;
  // A container that once had its GPUs loses the control node too.
  const bool on_purpose =
      control == nullptr ? !machine.host.job.empty() : control->error != "EPERM";
  if (node != nullptr && node->error == "EPERM" && on_purpose) {
    return "this process's control group does not allow " + node->path;
  }
  // Not every container shows that it is one. But on a host, CUDA would have created the node.
  const bool has_another = nvidia && !machine.cuda.gpus.empty();
  const bool contained =
      machine.host.container.empty()
          ? has_another && !seems_lost(gpu, machine) &&
                (has_minor || (gpu.driver == "nvidia" && kernel_list_is_masked(run)))
          : !nvidia || has_another || !has_nvidia_gpu_node(run);
  if (contained && node == nullptr && !gpu.by_vulkan &&
      std::ranges::count(machine.nvml.gpus, gpu.address, &NvidiaGpu::address) == 0) {
    return "it was not passed into this container";
  }
  if (is_beside_mig(gpu, machine)) return "CUDA shows a process only one MIG instance";
  return nvidia ? withheld_by_mask(run) : withheld_by_list(gpu, run);
}

bool has_nvidia_gpu_node(const Facts& run) {
  return count_nvidia_gpu_nodes(run) > 0;
}

}  // namespace flopcheck
