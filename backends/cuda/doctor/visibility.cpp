#include "backends/cuda/doctor/state.hpp"

#include "backends/cuda/doctor/facts.hpp"
#include "bench/base/version.hpp"
#include "bench/machine/cards/cards.hpp"
#include "bench/machine/queries.hpp"
#include "bench/model/vendors.hpp"

namespace flopcheck {
namespace {

size_t count_nvidia_gpu_nodes(const Facts& facts) {
  return std::ranges::count_if(facts.machine.nodes, [](const Node& node) {
    return parse_count(replaced(node.path, "/dev/nvidia", "")).has_value();
  });
}

std::string withheld_by_cuda_mask(const Facts& facts) {
  const auto mask = cuda_mask(facts);
  if (!mask || (mask->end != ListEnd::complete && mask->end != ListEnd::deliberate) ||
      !mask->misread.empty()) {
    return "";
  }
  const size_t named = mask->indices.size() + std::min<size_t>(mask->mig_entries, 1);
  // Outside a job, hiding every GPU is more often a leftover than a wish.
  const bool as_meant =
      named == 0 ? !facts.machine.host.job.empty() : cuda_start(facts).gpus.size() >= named;
  return as_meant ? settings(facts, {"CUDA_VISIBLE_DEVICES"}).front() + " leaves it out" : "";
}

// Once a process has a MIG instance, CUDA shows it no other card.
bool is_beside_mig(const Card& gpu, const Facts& facts) {
  const std::vector<NvidiaGpu>& known = nvml_start(facts).gpus;
  const auto own = std::ranges::find(known, gpu.address, &NvidiaGpu::address);
  return !cuda_start(facts).gpus.empty() && own != known.end() &&
         (!own->mig || own->mig_instances > 0) &&
         std::ranges::any_of(known, [](const NvidiaGpu& other) { return other.mig_instances > 0; });
}

// On a host, the kernel module lists every card that it holds, and their nodes count from 0.
bool kernel_list_is_masked(const Facts& facts) {
  const std::vector<KernelGpu>& listed = nvidia_module(facts).gpus;
  const bool has_gaps = std::ranges::any_of(listed, [&](const KernelGpu& gpu) {
    return version_part(gpu.node, 0) >= std::ssize(listed);
  });
  return (listed.empty() || has_gaps) &&
         count_nvidia_gpu_nodes(facts) == cuda_start(facts).gpus.size();
}

}  // namespace

std::vector<NvidiaGpu> unmasked_gpus(const Facts& facts) {
  if (!cuda_facts(facts).unmasked.gpus.empty()) return cuda_facts(facts).unmasked.gpus;
  if (!nvml_start(facts).gpus.empty()) return nvml_start(facts).gpus;
  std::vector<NvidiaGpu> gpus = cuda_start(facts).gpus;
  for (const Card& gpu : gpus_on_bus(facts)) {
    if (gpu.vendor_id == vendor_nvidia && !contains(gpus, gpu.address, &NvidiaGpu::address)) {
      gpus.push_back({.address = gpu.address});
    }
  }
  return gpus;
}

std::optional<VisibleDevices> cuda_mask(const Facts& facts) {
  const auto value = variable(facts, "CUDA_VISIBLE_DEVICES");
  if (!value) return std::nullopt;
  Strings uuids;
  for (const NvidiaGpu& gpu : unmasked_gpus(facts)) uuids.push_back(gpu.uuid);
  VisibleDevices mask = parse_visible_devices(*value, uuids);
  // The driver has the last word, where our list of GPUs was too short.
  const size_t listed = cuda_start(facts).gpus.size();
  if (listed >= std::max<size_t>(split(*value, ",").size(), 1)) {
    mask.end = ListEnd::complete;
    mask.indices.resize(listed);
  }
  return mask;
}

bool has_nvidia_gpu_node(const Facts& facts) {
  return count_nvidia_gpu_nodes(facts) > 0;
}

std::string why_withheld_from_cuda(const Card& gpu, const Facts& facts) {
  if (facts.machine.windows) return withheld_by_cuda_mask(facts);
  const std::vector<KernelGpu>& listed = nvidia_module(facts).gpus;
  const auto known = std::ranges::find(listed, gpu.address, &KernelGpu::address);
  const bool has_minor = known != listed.end();
  const Node* node = find_node(facts, has_minor ? known->node : gpu.render_node);
  const Node* control = find_node(facts, "/dev/nvidiactl");
  // A container that once had its GPUs loses the control node too.
  const bool on_purpose =
      control == nullptr ? !facts.machine.host.job.empty() : control->error != "EPERM";
  if (node != nullptr && node->error == "EPERM" && on_purpose)
    return denied_by_control_group(*node);
  // Not every container shows that it is one. But on a host, CUDA would have created the node.
  const bool has_another = !cuda_start(facts).gpus.empty();
  const bool contained =
      facts.machine.host.container.empty()
          ? has_another && !seems_lost(gpu, facts.machine) &&
                (has_minor || (gpu.driver == "nvidia" && kernel_list_is_masked(facts)))
          : has_another || !has_nvidia_gpu_node(facts);
  if (contained && node == nullptr && gpu.secondary.empty() &&
      !contains(nvml_start(facts).gpus, gpu.address, &NvidiaGpu::address))
    return not_in_container;
  return is_beside_mig(gpu, facts) ? "CUDA shows a process only one MIG instance"
                                   : withheld_by_cuda_mask(facts);
}

}  // namespace flopcheck
