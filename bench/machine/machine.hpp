#pragma once

#include "bench/results/run.hpp"

namespace flopcheck {

// The host and its bus. Each system has its own code for this.
Machine read_system();

// Adds all that files and variables tell. It loads no driver; the driver checks add the rest.
void read_machine(Facts& facts);

// The kernel, the CPU, and the variables that steer results.
Properties describe_environment();

}  // namespace flopcheck
