// From a run's measurements to its findings, verdict and exit code.
#pragma once

#include <vector>

#include "bench/model/run.hpp"
#include "bench/verdict/expectation.hpp"

namespace flopcheck {

struct Policy {
  std::vector<Expectation> expectations;
  Strings ignored_codes;
};

// Sets run.findings, worst first, and run.verdict.
void judge(Run& run, const Policy& policy);

// Sets only run.findings, for a run that listed its devices and measured none.
void judge_listing(Run& run);

}  // namespace flopcheck
