// From a baseline and a later run to what changed, and to the findings that gate a roll-out.
#pragma once

#include <vector>

#include "bench/compare/runs/comparison.hpp"
#include "bench/compare/runs/pairing.hpp"
#include "bench/judge/catalog.hpp"

namespace flopcheck {

struct ComparePolicy {
  std::optional<double> threshold;  // As a share; nothing for the default.
  Match match = Match::device;

  size_t comparisons = 1;  // How many of them share the allowance for false alarms.
};

// The baseline's runs, the newest first.
Comparison compare_runs(const std::vector<StoredRun>& baseline, const StoredRun& after,
                        const ComparePolicy& policy);

// Those of the baseline's runs that `after` may be compared with.
std::vector<const StoredRun*> comparable_runs(const std::vector<StoredRun>& baseline,
                                              const StoredRun& after, Match match);

std::span<const FindingKind> comparison_kinds();

// Gives the run with the comparison's findings added, and with the verdict that then follows.
[[nodiscard]] StoredRun judge_comparison(StoredRun run, const Comparison& comparison,
                                         const Strings& ignored_codes);

}  // namespace flopcheck
