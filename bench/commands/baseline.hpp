// What `compare`, `run --baseline` and `try` share.
#pragma once

#include "bench/commands/examination.hpp"
#include "bench/compare/runs/compare.hpp"

namespace flopcheck {

// More would add little to a baseline.
inline constexpr size_t max_baseline_runs = 50;

// From the first two options. Throws a UsageError.
ComparePolicy compare_policy(const Arguments& arguments);

// From each file its newest run, from that of `after` the one before it, or all that --before
// matches. The newest first.
std::vector<StoredRun> read_baseline(const Strings& paths, const Arguments& arguments,
                                     const RunHeader& after, const std::string& after_path = "");

// The first of these files' runs and, of each later one, the devices that a filter left out of all
// before it. One that they looked for and did not have is gone for good.
std::vector<StoredRun> newest_of_each_device(const Strings& paths, const Arguments& arguments,
                                             const RunHeader& after);

// The cases that were ok in the baseline, for a run that names none of its own.
Suite suite_of_baseline(const std::vector<StoredRun>& baseline);

// Makes each target attempt what was ok on it in the baseline. With `own_cases`, only among the
// suite's cases.
void require_baseline_cases(std::vector<Target>& targets, const std::vector<StoredRun>& baseline,
                            const RunHeader& run, const Examination& examination, Match match,
                            bool own_cases);

// Throws a UsageError for --json with --markdown.
void check_one_format(const Arguments& arguments);
// In the format that those options ask for, with the findings and the verdict of `after`.
std::string comparison_report(const Arguments& arguments, const Comparison& comparison,
                              const StoredRun& after);

}  // namespace flopcheck
