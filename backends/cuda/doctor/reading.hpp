#pragma once

#include "backends/cuda/doctor/facts.hpp"
#include "bench/component/component.hpp"

namespace flopcheck {

void read_cuda(Facts& facts, const LibrarySearch& search);
void check_cuda(DriverChecks& checks, Facts& facts, CheckStep step);
// Fills in each start's failure from its status, which is all that a driver check reports.
void add_start_failures(Facts& facts);

}  // namespace flopcheck
