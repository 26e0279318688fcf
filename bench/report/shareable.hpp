// The one step through which text goes on its way into a results file, a page, an export or
// Markdown. The host and the label stay: results are matched by them, and the user can choose both.
#pragma once

#include "bench/base/privacy.hpp"
#include "bench/compare/runs/comparison.hpp"
#include "bench/results/run.hpp"

namespace flopcheck {

// Each cleans all of the value that those files can show.
void make_shareable(std::vector<Finding>& findings, const Cleaner& clean);
void make_shareable(StoredRun& run, const Cleaner& clean);
void make_shareable(Comparison& comparison, const Cleaner& clean);

}  // namespace flopcheck
