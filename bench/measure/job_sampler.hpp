// Looks at a job from time to time, as seldom as keeps the cost small.
#pragma once

#include "bench/facts/jobs/process_tree.hpp"
#include "bench/measure/child.hpp"

namespace flopcheck {

class JobSampler {
 public:
  explicit JobSampler(ProcessTree tree) : tree_(std::move(tree)) {}

  JobSample sample();
  // When the next one is due.
  double due_s() const { return due_s_; }

 private:
  std::vector<CardUse> ask_nvml();

  ProcessTree tree_;
  std::optional<Child> nvml_;
  bool nvml_failed_ = false;
  size_t samples_ = 0;
  double due_s_ = 0;
};

}  // namespace flopcheck
