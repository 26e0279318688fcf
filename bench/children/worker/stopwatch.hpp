// The wall time of some work, and what the worker's threads got of the CPUs meanwhile.
#pragma once

#include <algorithm>

#include "bench/model/sample.hpp"
#include "bench/os/clock.hpp"
#include "bench/os/host.hpp"

namespace flopcheck {

// The wall clock is read last at the start and first at the end, so it times none of the others.
class Stopwatch {
 public:
  Sample read() const {
    Sample sample;
    sample.wall_s = now_s() - start_s_;
    sample.cpu_s = process_cpu_s() - cpu_s_;
    sample.delayed_s = main_thread_delay_s() - delayed_s_;
    sample.waited_s = std::max(all_threads_delay_s() - waited_s_, 0.0);
    return sample;
  }

 private:
  double waited_s_ = all_threads_delay_s();
  double delayed_s_ = main_thread_delay_s();
  double cpu_s_ = process_cpu_s();
  double start_s_ = now_s();
};

}  // namespace flopcheck
