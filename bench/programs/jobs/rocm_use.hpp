// ROCm's work is missing from a process's own counters, so only the whole card can be asked, and
// who else has it.
#pragma once

#include "bench/programs/jobs/job.hpp"

namespace flopcheck {

class RocmReader {
 public:
  // `strangers` are the processes that are not the job's.
  std::vector<RocmUse> read(const std::vector<JobProcess>& processes,
                            const std::set<int>& strangers);

 private:
  // Looking through all processes' files is slow, so it is done only now and then.
  double next_search_s_ = 0;
  std::set<std::string> cards_of_strangers_;
};

}  // namespace flopcheck
