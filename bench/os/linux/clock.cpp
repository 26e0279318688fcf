#include "bench/os/clock.hpp"

#include <chrono>
#include <ctime>

namespace flopcheck {

double now_s() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

double process_cpu_s() {
  return static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
}

double cpu_clock_step_s() {
  return 0;
}

}  // namespace flopcheck
