// From a run's measurements to its findings, verdict and exit code.
#pragma once

#include <vector>

#include "bench/compare/runs/comparison.hpp"
#include "bench/judge/claims/claims.hpp"
#include "bench/judge/expectation.hpp"
#include "bench/results/run.hpp"

namespace flopcheck {

struct Policy {
  std::vector<Expectation> expectations;
  Strings ignored_codes;
};

// The run with its Judgement. The rows come back too, because each cites the findings that concern
// it, and a failure that a limit of the user's explains is no longer a fault.
[[nodiscard]] Run judge(Run run, const Policy& policy);

// A judged run with the findings of its comparison added, and with the verdict that then follows.
[[nodiscard]] Run judge_comparison(Run run, const Comparison& comparison,
                                   const Strings& ignored_codes);

// A run from a results file, with the verdict that its findings give.
[[nodiscard]] Run concluded(Run run);

// For a run that listed its devices and measured none.
std::vector<Finding> judge_listing(Run run);

}  // namespace flopcheck
