// What `watch` prints.
#pragma once

#include "bench/commands/watch/judge_job.hpp"
#include "bench/report/layout.hpp"

namespace flopcheck {

struct JobReport {
  JobRecord record;
  JobJudgement judged;
  bool awaits_job = false;  // Its exit code, which will be ours, is not known yet.
  bool so_far = false;      // The job is still being watched.
  std::optional<int> job_exit_code;
  int exit_code = 0;
};

std::string job_text(const JobReport& report, const Palette& palette);
std::string job_json(const JobReport& report);

}  // namespace flopcheck
