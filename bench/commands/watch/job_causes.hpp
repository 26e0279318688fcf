#pragma once

#include "bench/commands/watch/judge_job.hpp"
#include "bench/programs/jobs/job.hpp"

namespace flopcheck {

// Applies the doctor's rules under the job's variables and in its folder. It lists the devices and
// runs nothing on them, so the job can still take any of them.
JobCauses find_job_causes(const JobOrigin& origin);

}  // namespace flopcheck
