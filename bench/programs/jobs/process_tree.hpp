// Follows a job. It reads, and puts nothing into the job.
#pragma once

#include <map>
#include <set>

#include "bench/programs/jobs/rocm_use.hpp"

namespace flopcheck {

class ProcessTree {
 public:
  // The process and its descendants. Throws a UsageError if there is no such process.
  static ProcessTree of_process(int pid);
  // Our own descendants, but for flopcheck's workers and these helpers.
  static ProcessTree of_own_children(const std::vector<int>& helpers);

  // It has no processes once they have all ended. A member stays one when its parent ends.
  JobSample sample();

 private:
  ProcessTree() = default;
  void adopt_new_processes();

  int own_pid_ = 0;                  // 0 unless our own children count.
  std::map<int, uint64_t> members_;  // With their start times.
  std::set<int> strangers_;          // So that each is looked at only once.
  RocmReader rocm_;
};

// The process that has this thread, or this id itself; nothing if neither is seen from here.
std::optional<int> process_of_thread(int id);

JobOrigin read_job_origin(int pid);

}  // namespace flopcheck
