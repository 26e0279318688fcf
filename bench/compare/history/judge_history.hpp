// From years of runs to the steps in each series, and what came with them.
#pragma once

#include <span>

#include "bench/compare/history/history.hpp"
#include "bench/compare/runs/compare.hpp"
#include "bench/results/archive.hpp"

namespace flopcheck {

struct HistoryPolicy {
  ComparePolicy comparing;
  int64_t since = 0;  // Earlier steps are left out.
  Strings ignored_codes;
};

// `runs` are the oldest first. `findings` are those of the reading.
History judge_history(const Archive& archive, std::span<const size_t> runs,
                      const HistoryPolicy& policy, std::vector<Finding> findings);

}  // namespace flopcheck
