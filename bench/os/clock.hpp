#pragma once

#include <chrono>

namespace flopcheck {

// Seconds on a clock that never steps.
inline double now_s() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

// The CPU time of all this process's threads.
double process_cpu_s();
// By how much that can be wrong; 0 where it is exact.
double cpu_clock_step_s();

}  // namespace flopcheck
