#pragma once

#include "bench/base/privacy.hpp"
#include "bench/model/run.hpp"
#include "bench/results/csv_merge.hpp"

namespace flopcheck {

// The run's result rows, then its finding rows, then its run row.
CsvTable csv_table(Run run, const Cleaner& clean);

}  // namespace flopcheck
