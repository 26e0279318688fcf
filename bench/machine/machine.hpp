#pragma once

#include "bench/results/run.hpp"

namespace flopcheck {

// Adds all that files and variables tell. It loads no driver; the driver checks add the rest.
void read_machine(Facts& facts);

// The kernel, the CPU, and the variables that steer results.
Properties describe_environment();

}  // namespace flopcheck
