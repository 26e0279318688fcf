#include "bench/programs/jobs/job_record.hpp"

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

std::vector<int> pids_of(const JobSample& sample) {
  std::vector<int> pids;
  for (const JobProcess& process : sample.processes) pids.push_back(process.pid);
  return pids;
}

void note_busy(double busy, GpuShare& share) {
  share.holds = true;
  share.busy = std::min(std::max(share.busy.value_or(0), busy), 1.0);
}

void note_unknown(UnknownReason why, GpuShare& share) {
  share.holds = true;
  share.unknown_reason = why;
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
  for (const auto& entry : by_engine) note_busy(entry.second, share);
}

// A card's use counts as the job's only if no other program is using the card.
void add_whole_card(std::optional<double> busy, bool alone, GpuShare& share) {
  if (!busy) return note_unknown(UnknownReason::no_counter, share);
  if (*busy > 0 && !alone) return note_unknown(UnknownReason::shared_card, share);
  share.whole_card = true;
  note_busy(*busy, share);
}

// Windows has no device files, so there the driver's DLL stands for them.
bool has_nvidia(const JobProcess& process) {
  return has_node(process, "/dev/nvidia") || has_node(process, "/dev/dxg") ||
         has_node(process, "nvcuda.dll");
}

// NVML lists some of the job's processes by their ids here.
void add_listed_card(const CardUse& card, const JobSample& sample, GpuShare& share) {
  const std::vector<int> own = pids_of(sample);
  const auto is_own = [&](int pid) { return contains(own, pid); };
  const bool is_client = std::ranges::any_of(card.mps_clients, is_own);
  const auto others = std::ranges::count_if(card.holders.value(), std::not_fn(is_own));
  // A container's list leaves out its neighbours. Under MPS, one of the others is the server.
  const bool alone = sample.has_host_pids && others <= (is_client ? 1 : 0) &&
                     std::ranges::all_of(card.mps_clients, is_own);
  std::map<int, double> by_process;
  bool has_unattributed_work = false;
  for (const ProcessShare& one : card.shares.value_or(std::vector<ProcessShare>())) {
    if (is_own(one.pid)) by_process[one.pid] = one.busy;
    has_unattributed_work =
        has_unattributed_work || (one.busy > 0 && sample.unknown_ids.contains(one.pid));
  }
  double busy = 0;
  for (const auto& entry : by_process) busy += entry.second;
  // MPS's server gets its clients' work, and some drivers give a container's under the host's ids.
  if (busy == 0 && (!card.shares || is_client)) return add_whole_card(card.busy, alone, share);
  if (busy == 0 && has_unattributed_work && !sample.has_host_pids)
    return note_unknown(UnknownReason::shared_card, share);
  // If the job is alone on the card, the card's figure is the steadier one.
  note_busy(alone ? std::max(busy, card.busy.value_or(0)) : busy, share);
}

// The job has the card's device file open, and NVML lists none of its ids.
void add_unlisted_card(const CardUse& card, const JobSample& sample, GpuShare& share) {
  // A card in MIG mode has no figure, and may list nobody.
  if (!card.holders || (!card.busy && !card.shares)) return add_whole_card(card.busy, false, share);
  const int first_pid = std::ranges::min(pids_of(sample));
  // On the host, an unknown id can be an ended thread of the job. In a container it can be anyone.
  const bool may_be_own = std::ranges::any_of(*card.holders, [&](int id) {
    return sample.unknown_ids.contains(id) && (!sample.has_host_pids || id > first_pid);
  });
  if (!may_be_own) return;
  const bool only_started_cuda =
      std::ranges::any_of(sample.processes, &JobProcess::has_libcuda) &&
      std::ranges::none_of(sample.processes, &JobProcess::maps_unified_memory);
  // A list of the host's ids has all of the card's processes.
  add_whole_card(card.busy,
                 !sample.has_host_pids && card.holders->size() == 1 && !only_started_cuda, share);
}

void add_nvidia(const JobSample& sample, GpuShare& share) {
  const std::vector<int> own = pids_of(sample);
  const bool has_files = std::ranges::any_of(sample.processes, has_nvidia);
  const bool is_under_wsl = std::ranges::any_of(
      sample.processes, [](const JobProcess& process) { return has_node(process, "/dev/dxg"); });
  if (has_files && sample.nvidia.empty()) return note_unknown(UnknownReason::no_counter, share);
  for (const CardUse& card : sample.nvidia) {
    const bool is_open = std::ranges::any_of(sample.processes, [&](const JobProcess& process) {
      return card.node.empty() ? has_nvidia(process) : contains(process.nodes, card.node);
    });
    if (is_under_wsl) {
      add_whole_card(card.busy, false, share);  // WSL does not see Windows' programs.
    } else if (card.holders &&
               std::ranges::find_first_of(*card.holders, own) != card.holders->end()) {
      add_listed_card(card, sample, share);
    } else if (is_open) {
      add_unlisted_card(card, sample, share);
    }
  }
  share.without_context = has_files && !share.holds;
}

void add_rocm(const JobSample& before, const JobSample& after, GpuShare& share) {
  const auto is_partial = [](const RocmUse& card) { return card.busy > 0 && card.busy < 1; };
  for (const RocmUse& card : after.rocm) {
    const auto earlier = std::ranges::find(before.rocm, card.address, &RocmUse::address);
    // A single figure between 0 and 100% may be on its way to a false 100%.
    const bool is_reliable =
        !card.may_stick_at_full || card.memory_busy || card.busy == 0 ||
        (is_partial(card) && earlier != before.rocm.end() && is_partial(*earlier));
    add_whole_card(is_reliable ? card.busy : std::nullopt, card.alone, share);
  }
}

// Whether the process has a device file whose driver has no counter that we know.
bool has_uncounted_node(const JobProcess& process) {
  return std::ranges::any_of(process.nodes, [&](const std::string& node) {
    // NVIDIA's render nodes have no counter, but NVML covers them.
    if (node.starts_with("/dev/dri/"))
      return process.engines.empty() && !has_node(process, "/dev/nvidia");
    if (node == "/dev/kfd") return process.amd_bytes.empty();
    return !node.starts_with("/dev/nvidia") && node != "/dev/dxg" && node != "nvcuda.dll";
  });
}

}  // namespace

GpuShare gpu_share_between(const JobSample& before, const JobSample& after) {
  GpuShare share;
  add_nvidia(after, share);
  add_engines(before, after, share);
  add_rocm(before, after, share);
  if (std::ranges::any_of(after.processes, has_uncounted_node))
    note_unknown(UnknownReason::no_counter, share);
  if (!std::ranges::all_of(after.processes, &JobProcess::readable))
    share.unknown_reason = UnknownReason::denied;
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
