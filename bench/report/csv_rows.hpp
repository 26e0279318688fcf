#pragma once

#include "bench/base/privacy.hpp"
#include "bench/results/csv/csv_merge.hpp"
#include "bench/results/run.hpp"

namespace flopcheck {

// The run's result rows, then its finding rows, then its run row.
CsvTable csv_table(StoredRun run, const Cleaner& clean);

}  // namespace flopcheck
