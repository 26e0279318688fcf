// CUDA_VISIBLE_DEVICES, the order of GPUs, and MIG.
#include <fmt/format.h>

#include "backends/cuda/doctor/facts.hpp"
#include "backends/cuda/doctor/state.hpp"
#include "bench/judge/rules/slow_device.hpp"
#include "bench/machine/cards/cards.hpp"
#include "bench/machine/queries.hpp"
#include "bench/model/vendors.hpp"

namespace flopcheck {
namespace {

// Nothing unless the variable is all that stands between CUDA and a GPU.
std::optional<VisibleDevices> mask_to_blame(const Run& run) {
  const bool starts = !cuda_start(run).gpus.empty() || !cuda_facts(run).unmasked.gpus.empty();
  return starts ? cuda_mask(run) : std::nullopt;
}

Diagnosis blame_mask(const Run& run, const std::string& summary, const std::string& reason) {
  const std::string evidence = settings(run, {"CUDA_VISIBLE_DEVICES"}).front() + ": " + reason;
  Diagnosis cause = stops_cuda(run, summary, evidence);
  if (!cuda_facts(run).unmasked.gpus.empty()) {
    cause.evidence =
        fmt::format("{}; without the variable {}, and with it {}", evidence,
                    cuda_start_text(cuda_facts(run).unmasked), cuda_start_text(cuda_start(run)));
  }
  if (cuda_start(run).gpus.empty()) return cause;
  cause.effect = Effect::warn;
  cause.disables = unreached_gpus(run, vendor_nvidia);
  return cause;
}

Diagnoses devices_hidden(const Run& run) {
  const auto mask = mask_to_blame(run);
  if (!mask) return {};
  const bool hides_all = cuda_start(run).gpus.empty();
  const std::string summary = hides_all
                                  ? "CUDA_VISIBLE_DEVICES hides every GPU"
                                  : "CUDA_VISIBLE_DEVICES has an entry that CUDA does not accept";
  const std::string entry = "'" + mask->last_entry + "'";
  if (mask->end == ListEnd::malformed) {
    return {blame_mask(run, summary,
                       entry + " is not valid there, so CUDA ignores the rest; the list takes only "
                               "indices or only UUIDs")};
  }
  if (mask->end == ListEnd::repeated) return {blame_mask(run, summary, entry + " is there twice")};
  if (mask->end == ListEnd::no_such_gpu) return {};
  if (!mask->misread.empty()) {
    return {blame_mask(run, summary, "only the first number of '" + mask->misread + "' counts")};
  }
  if (!hides_all) return {};
  Diagnosis cause = blame_mask(run, summary, "that selects none");
  // A scheduler says so to a job that asked for no GPU.
  if (mask->end == ListEnd::deliberate && !run.machine.host.job.empty()) {
    cause.effect = Effect::note;
    cause.fix = "ask " + run.machine.host.job + " for a GPU, if this job needs one";
  }
  return {cause};
}

Diagnoses index_invalid(const Run& run) {
  const auto mask = mask_to_blame(run);
  if (!mask || mask->end != ListEnd::no_such_gpu) return {};
  const size_t count = unmasked_gpus(run).size();
  Diagnosis cause = blame_mask(
      run, "CUDA_VISIBLE_DEVICES asks for GPU " + mask->last_entry + ", which does not exist here",
      mask->by_index
          ? fmt::format("this process can have {}, numbered from 0 whatever {} on the host",
                        counted(count, "GPU"), count == 1 ? "its number" : "their numbers")
          : "no single GPU has that UUID");
  // A GPU that is on the bus and lost to the driver is the likelier cause, not the effect.
  if (count < static_cast<size_t>(
                  std::ranges::count(cards_on_bus(run), vendor_nvidia, &Card::vendor_id)) &&
      !cuda_start(run).gpus.empty()) {
    cause.disables.clear();
  }
  return {cause};
}

Diagnoses order_differs(const Run& run) {
  const auto mask = cuda_mask(run);
  const std::vector<NvidiaGpu>& gpus = (mask ? cuda_facts(run).unmasked : cuda_start(run)).gpus;
  if (std::ranges::is_sorted(gpus, {}, &NvidiaGpu::address) || (mask && !mask->by_index)) return {};
  Strings order;
  for (const NvidiaGpu& gpu : gpus) {
    order.push_back(fmt::format("{} is {} at {}", order.size(), gpu.name, gpu.address));
  }
  return {{.subject = cuda_subject,
           .summary = "CUDA numbers the GPUs differently from nvidia-smi",
           .evidence = "for CUDA, " + join(order, ", ") + "; nvidia-smi sorts them by PCI address",
           .effect = unless(mask && !mask->indices.empty(), Effect::note)}};
}

Diagnoses mig_without_instance(const Run& run) {
  Diagnoses found;
  int instances = 0;
  for (const NvidiaGpu& gpu : nvml_start(run).gpus) {
    instances += std::min(gpu.mig_instances, 100);
    if (!gpu.mig || gpu.mig_instances > 0 || !contains(unreached_gpus(run), card_at(gpu.address)))
      continue;
    Diagnosis cause =
        stops_cuda(run, "the GPU at " + gpu.address + " is in MIG mode and has no instance",
                   "NVML shows MIG on for " + gpu.name);
    if (cuda_is_down(run)) return {cause};
    cause.disables = {card_at(gpu.address)};
    found.push_back(cause);
  }
  if (instances == 0 || cuda_start(run).gpus.empty() || cuda_mask(run) ||
      (static_cast<size_t>(instances) <= cuda_start(run).gpus.size() &&
       unreached_gpus(run, vendor_nvidia).empty())) {
    return found;
  }
  found.push_back(
      {.subject = cuda_subject,
       .summary = "with MIG on, CUDA shows a process only some of the instances and GPUs",
       .evidence = "NVML shows " + counted(instances, "instance") + ", and " +
                   cuda_start_text(cuda_start(run)),
       .fix = "run once for each, with its UUID in CUDA_VISIBLE_DEVICES",
       .effect = Effect::note});
  return found;
}

constexpr FindingKind visibility_table[] = {
    {"cuda-devices-hidden", Effect::fail, devices_hidden, "3 100 101 no-gpu",
     "CUDA_VISIBLE_DEVICES hides every GPU, or is malformed. An empty value in a job is a `note`.",
     Fix("unset CUDA_VISIBLE_DEVICES, or set it to indices or UUIDs separated by commas",
         "run `Remove-Item Env:CUDA_VISIBLE_DEVICES`, and delete it from the account's environment "
         "variables; or set it to indices or UUIDs separated by commas")},
    {"cuda-index-invalid", Effect::fail, index_invalid, "100 101 no-gpu",
     "An index or UUID names a GPU that this process cannot have.",
     "count from 0 among the GPUs that the job or container was given, or select by UUID"},
    {"cuda-order-differs", Effect::warn, order_differs, "101 slow",
     "CUDA's indices are not nvidia-smi's, so an index may select another card than was meant.",
     "set CUDA_DEVICE_ORDER=PCI_BUS_ID, or select by UUID"},
    {"cuda-mig-mode", Effect::fail, mig_without_instance, "3 100 no-gpu",
     "A GPU is in MIG mode and has no instance, or CUDA shows only some of the instances.",
     "create an instance (`nvidia-smi mig -cgi PROFILE -C`), or leave MIG mode (`nvidia-smi -mig "
     "0`)"},
};

}  // namespace

Diagnoses slow_ordinal_0(const Run& run) {
  const std::vector<Device> devices = devices_of(run.inventory);
  const auto first = std::ranges::find(devices, "cuda:0", &Device::handle);
  if (first == devices.end()) return {};
  return judge_default_device(run, "cuda", &*first, "ordinal 0 is \"" + first->name + "\"");
}

extern constexpr Topic visibility_topic = {50, "Which GPUs CUDA shows", visibility_table};

}  // namespace flopcheck
