// `watch` looks for the causes of a job on the CPU (job_causes.cpp), judges the job's record
// (judge_job.cpp) and prints the result (output.cpp).
#pragma once

#include "bench/programs/jobs/job_record.hpp"
#include "bench/report/layout.hpp"

namespace flopcheck {

// What the doctor's rules say in the job's own environment.
struct JobCauses {
  std::vector<Finding> findings;
  bool machine_has_gpu = false;
  bool has_gpu_code = false;
  std::string obstacle;  // Why the rules could not be applied there.
};

// Applies the doctor's rules under the job's variables and in its folder. It lists the devices and
// runs nothing on them, so the job can still take any of them.
JobCauses find_job_causes(const JobOrigin& origin);
// `listed` has the facts and the job's programs, and no measurements.
JobCauses causes_in(Observations listed);

struct JobReport {
  JobRecord record;
  JobState answer = JobState::unknown;
  std::string evidence;
  std::vector<Finding> findings;
  std::string cause;            // The code of the doctor's first finding; empty if it has none.
  bool cause_is_fault = false;  // One of the doctor's findings is a `fail`.
  Verdict verdict;
  bool so_far = false;  // The job is still being watched.
  std::optional<int> job_exit_code;
  std::optional<int> exit_code;  // Ours. Nothing while it depends on a job that is still running.
};

JobReport judge_job(const JobRecord& record, const JobCauses& causes, bool expects_gpu);
// The exit code of `watch -- COMMAND`: the job's own, unless only --expect gpu has failed.
int exit_code_after_job(int job_code, int verdict_code, bool expects_gpu);

std::string job_text(const JobReport& report, const Palette& palette);
std::string job_json(const JobReport& report);

}  // namespace flopcheck
