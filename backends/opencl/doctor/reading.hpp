#pragma once

#include "backends/opencl/doctor/listing.hpp"

namespace flopcheck {

void read_opencl(Facts& facts, const LibrarySearch& search);
void check_opencl(DriverChecks& checks, Facts& facts, CheckStep step);

}  // namespace flopcheck
