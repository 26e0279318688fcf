#pragma once

#include <string>
#include <vector>

#include "bench/results/reading/rows.hpp"
#include "bench/results/run.hpp"

namespace flopcheck {

// The run that these rows record, as far as they do. Throws a UsageError with the file and line.
StoredRun recorded_run(const std::vector<KeptRow>& rows, const std::string& file);

}  // namespace flopcheck
