// Sums up the samples of a job, in a size that does not grow with its length.
#pragma once

#include "bench/programs/jobs/job.hpp"

namespace flopcheck {

enum class JobState { gpu, gpu_idle, starved, cpu, unknown };

constexpr auto names_of(JobState /*any*/) {
  return std::array{"gpu", "gpu-idle", "starved", "cpu", "unknown"};
}

// Why the state between two samples is unknown.
enum class UnknownReason { too_short, asleep, denied, no_counter, shared_card };

// How busy a job kept its GPUs between two samples, by whichever counter the driver has.
struct GpuShare {
  bool holds = false;                           // The job has a GPU.
  std::optional<double> busy;                   // Of its busiest GPU, as a share of the time.
  std::optional<UnknownReason> unknown_reason;  // Why `busy` may be too low.
  bool whole_card = false;
  bool without_context = false;
};

GpuShare gpu_share_between(const JobSample& before, const JobSample& after);

// A counter may step back for a while. Its return must not count as work.
void keep_highest_counts(const JobSample& before, JobSample& after);

struct JobRecord {
  double watched_s = 0;
  size_t most_processes = 0;
  // The time in each state. CPU time before the job first had a GPU moves to `start_up_s`.
  std::map<JobState, double> seconds;
  std::map<UnknownReason, double> unknown_s;
  double start_up_s = 0;
  double cpu_s = 0;         // The CPU time of all its processes.
  double gpu_busy_s = 0;    // The busy time of its busiest GPU.
  double counted_s = 0;     // The time for which a GPU's use could be read.
  double waiting_s = 0;     // The time spent waiting for data loaders.
  double beside_gpu_s = 0;  // The time on the CPU alone, after the job first had a GPU.
  double since_gpu_s = 0;   // The part of that since its last use of the GPU.
  bool still_holds_gpu = false;
  Strings nodes;
  bool held_gpu = false;
  bool whole_card = false;       // Some figures are a whole card's, and not the job's own.
  bool without_context = false;  // It had NVIDIA's files open, and NVML did not list it.
  bool tried_gpu = false;
  // The process that is most likely to be meant for the GPU.
  int main_pid = 0;
  std::string main_name;
  bool main_is_for_gpu = false;
};

double seconds_in(const JobRecord& record, JobState state);
double gpu_used_s(const JobRecord& record);
// The job used its GPU, and has since computed on the CPU for longer than that.
bool has_left_gpu(const JobRecord& record);
JobState answer_of(const JobRecord& record);

class JobRecorder {
 public:
  void add(JobSample sample);
  const JobRecord& record() const { return record_; }

 private:
  void drop_newly_unreadable(JobSample& sample);

  JobRecord record_;
  std::optional<JobSample> last_;
  std::set<std::pair<int, uint64_t>> unreadable_;  // In the last sample, by pid and start.
};

}  // namespace flopcheck
