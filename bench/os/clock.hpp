#pragma once

namespace flopcheck {

// Seconds on a clock that never steps.
double now_s();

// The CPU time of all this process's threads.
double process_cpu_s();
// The CPU time of the calling thread; 0 where the system counts it too coarsely.
double thread_cpu_s();
// The resolution of process_cpu_s(); 0 where it is exact.
double cpu_clock_step_s();

}  // namespace flopcheck
