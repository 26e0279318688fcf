#pragma once

#include "bench/model/csv_merge.hpp"
#include "bench/model/run.hpp"

namespace flopcheck {

// The run's result rows, then its finding rows, then its run row.
CsvTable csv_table(const Run& run);

}  // namespace flopcheck
