#include "bench/programs/jobs/job_record.hpp"

namespace flopcheck {
namespace {

// Less than this is a heartbeat or a progress bar, and does not count as work.
constexpr double min_working_cores = 0.1;
constexpr double min_gpu_share = 0.01;
// A GPU that is busier than this is not waiting for data.
constexpr double max_starved_share = 0.5;
// A process that uses less of a core than this is mostly waiting.
constexpr double waiting_cores = 0.5;
// A state must last for this share of the time to count for the answer.
constexpr double min_share_of_time = 0.1;
// Any program starts on the CPU. This is just under a second, so that `--duration 1` can answer.
constexpr double min_cpu_answer_s = 0.9;
// A job may take this long to save its results or to exit.
constexpr double min_left_gpu_s = 3;
constexpr size_t max_nodes = 64;

// The cores used by each process that is in both samples. A new process is left out, as it may
// not have opened its GPU yet.
std::map<int, double> cores_used(const JobSample& before, const JobSample& after) {
  std::map<std::pair<int, uint64_t>, double> earlier;
  for (const JobProcess& process : before.processes)
    earlier[{process.pid, process.start}] = process.cpu_s;
  std::map<int, double> cores;
  for (const JobProcess& process : after.processes) {
    if (const auto found = earlier.find({process.pid, process.start}); found != earlier.end())
      cores[process.pid] = (process.cpu_s - found->second) / (after.time_s - before.time_s);
  }
  return cores;
}

// A process that has not slept is at work, however little CPU time a crowded host gives it.
bool has_sleepless_process(const JobSample& before, const JobSample& after) {
  return std::ranges::any_of(after.processes, [&](const JobProcess& process) {
    const auto earlier = std::ranges::find(before.processes, process.pid, &JobProcess::pid);
    return process.sleeps && earlier != before.processes.end() && earlier->sleeps == process.sleeps;
  });
}

// Loaders that are ahead wait on a queue. Those that are behind compute, read or sleep on a timer.
bool waits_for_loaders(const JobSample& sample, std::map<int, double>& cores) {
  std::map<int, int> behind;  // By their parent. Two sets of loaders may take turns.
  for (const JobProcess& process : sample.processes) {
    if (process.is_loader &&
        (cores[process.pid] >= waiting_cores || process.state != 'S' || process.in_timed_sleep))
      ++behind[process.parent];
  }
  return std::ranges::any_of(sample.processes, [&](const JobProcess& process) {
    return behind.contains(process.pid) && process.state == 'S' &&
           cores[process.pid] < waiting_cores;
  });
}

void note_processes(const JobSample& sample, std::map<int, double>& cores, JobRecord& record) {
  const auto is_for_gpu = [](const JobProcess& process) {
    return process.tried_gpu || process.has_gpu_package;
  };
  for (const JobProcess& process : sample.processes) {
    record.tried_gpu = record.tried_gpu || process.tried_gpu;
    for (const std::string& node : record.nodes.size() < max_nodes ? process.nodes : Strings())
      add_once(record.nodes, node);
  }
  record.most_processes = std::max(record.most_processes, sample.processes.size());
  const JobProcess& main =
      *std::ranges::max_element(sample.processes, {}, [&](const JobProcess& process) {
        return std::tuple(is_for_gpu(process), !process.is_loader, cores[process.pid]);
      });
  if (record.main_is_for_gpu && !is_for_gpu(main)) return;
  record.main_pid = main.pid;
  record.main_name = main.name;
  record.main_is_for_gpu = is_for_gpu(main);
}

}  // namespace

double seconds_in(const JobRecord& record, JobState state) {
  const auto found = record.seconds.find(state);
  return found == record.seconds.end() ? 0 : found->second;
}

double gpu_used_s(const JobRecord& record) {
  return seconds_in(record, JobState::gpu) + seconds_in(record, JobState::starved);
}

bool has_left_gpu(const JobRecord& record) {
  return gpu_used_s(record) > 0 &&
         record.since_gpu_s >= std::max(gpu_used_s(record), min_left_gpu_s);
}

JobState answer_of(const JobRecord& record) {
  if (has_left_gpu(record)) return record.still_holds_gpu ? JobState::gpu_idle : JobState::cpu;
  const auto time = [&](JobState state) { return seconds_in(record, state); };
  const double used_s = gpu_used_s(record);
  const double unused_s = time(JobState::gpu_idle) + time(JobState::cpu);
  if (used_s > 0 && used_s >= min_share_of_time * (used_s + unused_s))
    return time(JobState::starved) > time(JobState::gpu) ? JobState::starved : JobState::gpu;
  // The GPU may have been busy while its use could not be read.
  double hidden_s = 0;
  for (const auto& [why, seconds] : record.unknown_s)
    hidden_s += why == UnknownReason::asleep ? 0 : seconds;
  if (hidden_s >= min_share_of_time * record.watched_s) return JobState::unknown;
  if (time(JobState::gpu_idle) > time(JobState::cpu)) return JobState::gpu_idle;
  // A client of a server uses a little CPU time, and waits for the rest.
  const bool works =
      time(JobState::cpu) >= std::max(min_cpu_answer_s, min_share_of_time * record.watched_s);
  return works ? JobState::cpu : JobState::unknown;
}

// A starting or exiting process is unreadable too. Only two failures in a row mean no permission.
void JobRecorder::drop_newly_unreadable(JobSample& sample) {
  const auto earlier = std::exchange(unreadable_, {});
  for (const JobProcess& process : sample.processes) {
    if (!process.readable) unreadable_.emplace(process.pid, process.start);
  }
  std::erase_if(sample.processes, [&](const JobProcess& process) {
    return !process.readable && !earlier.contains({process.pid, process.start});
  });
}

void JobRecorder::add(JobSample sample) {
  drop_newly_unreadable(sample);
  if (sample.processes.empty()) return;
  std::map<int, double> cores = last_ ? cores_used(*last_, sample) : std::map<int, double>();
  double all_cores = 0;
  for (const auto& entry : cores) all_cores += entry.second;
  note_processes(sample, cores, record_);
  if (last_) {
    const double span_s = sample.time_s - last_->time_s;
    const GpuShare gpu = gpu_share_between(*last_, sample);
    const bool waits = waits_for_loaders(sample, cores);
    const double busy = gpu.busy.value_or(0);
    std::optional<UnknownReason> unknown = gpu.unknown_reason;
    const bool works = all_cores >= min_working_cores || has_sleepless_process(*last_, sample);
    if (!unknown && !gpu.holds && !works) unknown = UnknownReason::asleep;
    const JobState state = unknown && busy < min_gpu_share     ? JobState::unknown
                           : !gpu.holds                        ? JobState::cpu
                           : waits && busy < max_starved_share ? JobState::starved
                           : busy >= min_gpu_share             ? JobState::gpu
                                                               : JobState::gpu_idle;
    if (gpu.holds && !record_.held_gpu)
      record_.start_up_s = std::exchange(record_.seconds[JobState::cpu], 0);
    if (state == JobState::unknown)
      record_.unknown_s[unknown.value_or(UnknownReason::too_short)] += span_s;
    record_.seconds[state] += span_s;
    if (state == JobState::gpu || state == JobState::starved) {
      record_.since_gpu_s = 0;
    } else if (state != JobState::unknown && all_cores >= waiting_cores &&
               (gpu.holds || record_.held_gpu)) {
      record_.beside_gpu_s += span_s;
      record_.since_gpu_s += span_s;
    }
    record_.still_holds_gpu = gpu.holds;
    record_.watched_s += span_s;
    record_.cpu_s += all_cores * span_s;
    record_.gpu_busy_s += busy * span_s;
    record_.counted_s += gpu.busy ? span_s : 0;
    record_.waiting_s += waits ? span_s : 0;
    record_.held_gpu = record_.held_gpu || gpu.holds;
    record_.whole_card = record_.whole_card || gpu.whole_card;
    record_.without_context = record_.without_context || gpu.without_context;
    keep_highest_counts(*last_, sample);
  }
  last_ = std::move(sample);
}

}  // namespace flopcheck
