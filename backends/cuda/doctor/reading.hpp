#pragma once

#include "backends/cuda/doctor/facts.hpp"
#include "bench/component/component.hpp"

namespace flopcheck {

void read_cuda(Facts& facts, const LibrarySearch& search);
void check_cuda(DriverChecks& checks, Facts& facts, CheckStep step);

}  // namespace flopcheck
