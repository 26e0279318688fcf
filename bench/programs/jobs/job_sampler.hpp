// Samples a job, at a rate that keeps the cost small.
#pragma once

#include "bench/measure/workers/clients.hpp"
#include "bench/os/clock.hpp"
#include "bench/programs/jobs/process_tree.hpp"

namespace flopcheck {

// `cost_s` is the CPU time that the sample took.
double pause_after_sample_s(double watched_s, double cost_s);

class JobSampler {
 public:
  explicit JobSampler(ProcessTree tree) : tree_(std::move(tree)) {}

  JobSample sample();
  // When the next sample is due.
  double due_s() const { return due_s_; }

 private:
  std::vector<CardUse> ask_nvml();

  ProcessTree tree_;
  std::optional<Child> nvml_;
  bool nvml_failed_ = false;
  double start_s_ = now_s();
  double due_s_ = 0;
};

}  // namespace flopcheck
