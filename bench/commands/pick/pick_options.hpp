// What the options of `pick` ask for. Each function throws a UsageError.
#pragma once

#include "bench/commands/examination.hpp"
#include "bench/commands/pick/rank.hpp"

namespace flopcheck {

inline constexpr const char* default_pick_case = "gemm:1024x1024x1024";

Job job_from(const Arguments& arguments);
Shell shell_from(const Arguments& arguments);
// "8G", "8GiB" and "8 GB" are all 8 times 2^30, as the makers of GPUs count.
double parse_memory_size(const std::string& text);

// From the file of --from: that of --host, of this machine, or of the file's only host.
StoredRun read_ranked_run(const Arguments& arguments);
// A file that lacks the default case is ranked by the largest one that it has.
void fit_cases_to_file(const Arguments& arguments, const StoredRun& run, Job& job);
// Leaves only the devices that the filters let through.
void apply_filters(const Examination& examination, StoredRun& run);

}  // namespace flopcheck
