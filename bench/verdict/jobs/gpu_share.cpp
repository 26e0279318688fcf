#include "bench/verdict/jobs/gpu_share.hpp"

namespace flopcheck {
namespace {

using Counters = std::map<std::string, EngineCounter>;

// Several processes may have one client open, and it counts once.
Counters counters_of(const JobSample& sample) {
  Counters all;
  for (const JobProcess& process : sample.processes)
    all.insert(process.engines.begin(), process.engines.end());
  return all;
}

std::vector<int> pids_with(const JobSample& sample, std::string_view node) {
  std::vector<int> pids;
  for (const JobProcess& process : sample.processes) {
    if (node.empty() || has_node(process, node)) pids.push_back(process.pid);
  }
  return pids;
}

void take_busy(double busy, GpuShare& share) {
  share.holds = true;
  share.busy = std::min(std::max(share.busy.value_or(0), busy), 1.0);
}

void take_blindness(Blindness why, GpuShare& share) {
  share.holds = true;
  share.blindness = why;
}

void add_engines(const JobSample& before, const JobSample& after, GpuShare& share) {
  const Counters earlier = counters_of(before);
  std::map<std::string, double> by_engine;
  for (const auto& [key, now] : counters_of(after)) {
    const auto old = earlier.find(key);
    const EngineCounter& then = old == earlier.end() ? now : old->second;
    const double span =
        now.total ? *now.total - then.total.value_or(0) : 1e9 * (after.time_s - before.time_s);
    const Strings parts = split(key, " ");
    by_engine[parts.front() + parts.back()] +=
        span > 0 ? std::max(now.busy - then.busy, 0.0) / span / now.capacity : 0;
  }
  for (const auto& entry : by_engine) take_busy(entry.second, share);
}

// A card that is busy speaks for the job only if the job can account for all who have it.
void add_whole_card(const CardUse& card, size_t own_holders, GpuShare& share) {
  if (!card.busy) return take_blindness(Blindness::no_counter, share);
  if (*card.busy > 0 && card.holders && card.holders->size() > own_holders)
    return take_blindness(Blindness::shared_card, share);
  share.whole_card = true;
  take_busy(*card.busy, share);
}

// Windows has no device files, so there the driver's DLL stands for them.
bool has_nvidia(const JobProcess& process) {
  return has_node(process, "/dev/nvidia") || has_node(process, "/dev/dxg") ||
         has_node(process, "nvcuda.dll");
}

void add_nvidia(const JobSample& sample, GpuShare& share) {
  const std::vector<int> own = pids_with(sample, "");
  const bool through_wsl = !pids_with(sample, "/dev/dxg").empty();
  const bool has_files = std::ranges::any_of(sample.processes, has_nvidia);
  if (has_files && sample.nvidia.empty()) return take_blindness(Blindness::no_counter, share);
  // Loaders inherit the files, and have no context of their own.
  const size_t own_holders = std::ranges::count_if(sample.processes, [](const JobProcess& process) {
    return !process.is_loader && has_nvidia(process);
  });
  for (const CardUse& card : sample.nvidia) {
    // A card in MIG mode has no figure, and may list nobody.
    if (!sample.has_host_pids || through_wsl || !card.holders || (!card.busy && !card.shares)) {
      const bool is_open = std::ranges::any_of(sample.processes, [&](const JobProcess& process) {
        return contains(process.nodes, card.node);
      });
      if (has_files && (through_wsl || card.node.empty() || is_open))
        add_whole_card(card, own_holders, share);
      continue;
    }
    const size_t listed =
        std::ranges::count_if(*card.holders, [&](int pid) { return contains(own, pid); });
    if (listed == 0) continue;
    std::map<int, double> by_process;
    for (const ProcessShare& one : card.shares.value_or(std::vector<ProcessShare>())) {
      if (contains(own, one.pid)) by_process[one.pid] = one.busy;
    }
    double busy = 0;
    for (const auto& entry : by_process) busy += entry.second;
    // Where it is alone, the card's own figure is the steadier one.
    if (listed == card.holders->size() && card.busy) busy = std::max(busy, *card.busy);
    card.shares ? take_busy(busy, share) : add_whole_card(card, listed, share);
  }
  share.without_context = has_files && !share.holds;
}

// The rest of the device files, whose drivers have no counter that we know.
bool has_uncounted_node(const JobProcess& process) {
  return std::ranges::any_of(process.nodes, [&](const std::string& node) {
    // NVIDIA's own render nodes have none, and NVML speaks for them.
    if (node.starts_with("/dev/dri/"))
      return process.engines.empty() && !has_node(process, "/dev/nvidia");
    return !node.starts_with("/dev/nvidia") &&
           !contains(Strings{"/dev/dxg", "/dev/kfd", "nvcuda.dll"}, node);
  });
}

}  // namespace

GpuShare gpu_share_between(const JobSample& before, const JobSample& after) {
  GpuShare share;
  add_nvidia(after, share);
  add_engines(before, after, share);
  const size_t with_rocm = std::ranges::count_if(after.processes, [](const JobProcess& process) {
    return !process.is_loader && has_node(process, "/dev/kfd");
  });
  for (const CardUse& card : after.rocm) add_whole_card(card, with_rocm, share);
  if ((with_rocm > 0 && after.rocm.empty()) ||
      std::ranges::any_of(after.processes, has_uncounted_node))
    take_blindness(Blindness::no_counter, share);
  if (!std::ranges::all_of(after.processes, &JobProcess::readable))
    share.blindness = Blindness::denied;
  return share;
}

void keep_highest_counts(const JobSample& before, JobSample& after) {
  const Counters earlier = counters_of(before);
  for (JobProcess& process : after.processes) {
    for (auto& [key, counter] : process.engines) {
      if (const auto old = earlier.find(key); old != earlier.end())
        counter.busy = std::max(counter.busy, old->second.busy);
    }
  }
}

}  // namespace flopcheck
