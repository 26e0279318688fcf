// Sums up the samples of a job, in a size that does not grow with its length.
#pragma once

#include <array>
#include <set>

#include "bench/base/names.hpp"
#include "bench/programs/jobs/job.hpp"

namespace flopcheck {

enum class JobState { gpu, gpu_idle, starved, cpu, unknown };

constexpr auto names_of(JobState /*any*/) {
  return std::array{"gpu", "gpu-idle", "starved", "cpu", "unknown"};
}

// Why the time between two samples decides nothing.
enum class Blindness { too_short, asleep, denied, no_counter, shared_card };

struct JobRecord {
  double watched_s = 0;
  size_t most_processes = 0;
  // The time that it spent in each state. That on the CPU before it first had a GPU is start-up.
  std::map<JobState, double> seconds;
  std::map<Blindness, double> blind_s;
  double start_up_s = 0;
  double cpu_s = 0;       // That its processes used.
  double gpu_busy_s = 0;  // That it kept its busiest GPU busy.
  double counted_s = 0;   // In which it had a GPU whose use could be read.
  double waiting_s = 0;   // In which it waited for its data loaders.
  // In which it computed on the CPU alone although it had had a GPU, and the part of that which
  // came after its last use of the GPU.
  double beside_gpu_s = 0;
  double since_gpu_s = 0;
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
// It used its GPU, and has since computed on the CPU for longer than that.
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
