#include "bench/os/clock.hpp"

#include <ctime>

namespace flopcheck {

double process_cpu_s() {
  return static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
}

double cpu_clock_step_s() {
  return 0;
}

}  // namespace flopcheck
