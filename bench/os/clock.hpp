#pragma once

namespace flopcheck {

// Seconds on a clock that never steps.
double now_s();

// The CPU time of all this process's threads.
double process_cpu_s();
// By how much that can be wrong; 0 where it is exact.
double cpu_clock_step_s();

}  // namespace flopcheck
