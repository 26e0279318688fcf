// From what `watch` recorded, and the doctor's view of the job, to the answer.
#pragma once

#include <span>

#include "bench/judge/catalog.hpp"
#include "bench/programs/jobs/job_record.hpp"

namespace flopcheck {

// What the doctor's rules say in the job's own environment.
struct JobCauses {
  std::vector<Finding> findings;
  bool machine_has_gpu = false;
  bool has_gpu_code = false;
  std::string obstacle;  // Why they could not be applied there.
};

// The run has the facts and the job's programs, and no measurements.
JobCauses causes_in(Observations listed);

struct JobPolicy {
  bool expects_gpu = false;
  bool whole_job = false;  // It was watched from its start, and not for a few seconds.
};

struct JobJudgement {
  JobState answer = JobState::unknown;
  std::string evidence;
  std::vector<Finding> findings;
  Verdict verdict;
};

JobJudgement judge_job(const JobRecord& record, const JobCauses& causes, const JobPolicy& policy);

}  // namespace flopcheck
