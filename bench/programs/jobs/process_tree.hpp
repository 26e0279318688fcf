// Reads a job's processes from outside. Nothing is injected into the job.
#pragma once

#include "bench/programs/jobs/job.hpp"

namespace flopcheck {

// ROCm's work is missing from a process's own counters. So this reads the whole card's use, and
// checks who else is using the card.
class RocmReader {
 public:
  // `other_pids` are the processes outside the job.
  std::vector<RocmUse> read(const std::vector<JobProcess>& processes,
                            const std::set<int>& other_pids);

 private:
  // Looking through all processes' files is slow, so it is done only now and then.
  double next_search_s_ = 0;
  std::set<std::string> cards_of_others_;
};

class ProcessTree {
 public:
  // The process and its descendants. Throws a UsageError if there is no such process.
  static ProcessTree of_process(int pid);
  // Our own descendants, except flopcheck's workers and these helpers.
  static ProcessTree of_own_children(const std::vector<int>& helpers);

  // Empty once all processes have ended. A process stays in the job when its parent ends.
  JobSample sample();

 private:
  ProcessTree() = default;
  void adopt_new_processes();

  int own_pid_ = 0;                  // 0 unless our own children count.
  std::map<int, uint64_t> members_;  // With their start times.
  std::set<int> other_pids_;         // Outside the job, so that each is read only once.
  RocmReader rocm_;
};

// The process id for a thread's or a process's id; nothing if no such id is visible here.
std::optional<int> process_of_thread(int id);

JobOrigin read_job_origin(int pid);

// Adds what this loaded file says about the process.
void note_library(const std::string& path, JobProcess& process);

// On Linux only. `folder` is the process's folder in /proc.
// Adds its device files, its drivers' counters and what its libraries say.
void read_gpu_handles(const std::string& folder, JobProcess& process);
// Only the device files that it has open, and their counters. False if they cannot be listed.
bool read_open_nodes(const std::string& folder, JobProcess& process);
// Its shared libraries and device files.
Strings mapped_files(const std::string& folder);

}  // namespace flopcheck
