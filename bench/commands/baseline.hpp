// What `compare`, `run --baseline` and `try` share.
#pragma once

#include "bench/commands/arguments.hpp"
#include "bench/compare/runs/compare.hpp"
#include "bench/measure/rounds.hpp"

namespace flopcheck {

// From --match and --threshold. Throws a UsageError.
ComparePolicy compare_policy(const Arguments& arguments);

// The newest run of each file, or all runs that --before matches. From the file of `after`, the run
// before it. The newest first.
std::vector<StoredRun> read_baseline(const Strings& paths, const Arguments& arguments,
                                     const RunHeader& after, const std::string& after_path = "");

// A run with the targets' devices and no results, for pair_devices().
StoredRun planned_run(const std::vector<Target>& targets);

// Throws a UsageError for --json with --markdown.
void check_one_format(const Arguments& arguments);
// In the format that those options ask for, with the findings and the verdict of `after`.
std::string comparison_report(const Arguments& arguments, const Comparison& comparison,
                              const StoredRun& after);

}  // namespace flopcheck
