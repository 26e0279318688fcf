#pragma once

#include <chrono>
#include <ctime>

namespace flopcheck {

// Seconds on a clock that never steps.
inline double now_s() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

// Of all this process's threads.
inline double process_cpu_s() {
  return static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
}

}  // namespace flopcheck
