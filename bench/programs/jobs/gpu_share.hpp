// How busy a job kept its GPUs between two samples, by whichever counter its driver has.
#pragma once

#include "bench/programs/jobs/job_record.hpp"

namespace flopcheck {

struct GpuShare {
  bool holds = false;
  std::optional<double> busy;          // Of its busiest GPU, as a share of the time.
  std::optional<Blindness> blindness;  // Why it may have done more than that.
  bool whole_card = false;
  bool without_context = false;
};

GpuShare gpu_share_between(const JobSample& before, const JobSample& after);

// A counter may step back for a while, and must not be taken to rise when it returns.
void keep_highest_counts(const JobSample& before, JobSample& after);

}  // namespace flopcheck
