#pragma once

namespace flopcheck {

// Seconds on a clock that never steps.
double now_s();

// The CPU time of all this process's threads.
double process_cpu_s();
// Of the calling thread; 0 where the system counts it too coarsely.
double thread_cpu_s();
// By how much the process's can be wrong; 0 where it is exact.
double cpu_clock_step_s();

}  // namespace flopcheck
