// What the options of `pick` ask for. Each function throws a UsageError.
#pragma once

#include "bench/commands/examination.hpp"
#include "bench/commands/pick/ranking.hpp"

namespace flopcheck {

inline constexpr const char* default_pick_case = "gemm:1024x1024x1024";

Job job_from(const Arguments& arguments);
Shell shell_from(const Arguments& arguments);
// "8G", "8GiB" and "8 GB" are all 8 times 2^30, as GPU vendors count.
double parse_memory_size(const std::string& text);

// Reads the run of --host, of this machine, or of the only host in the file of --from.
StoredRun read_ranked_run(const Arguments& arguments);
// A file that lacks the default case is ranked by the largest one that it has.
void fit_cases_to_file(const Arguments& arguments, const StoredRun& run, Job& job);
// Leaves only the devices that the filters let through.
void apply_filters(const Examination& examination, StoredRun& run);

}  // namespace flopcheck
