// The wall time of some work, and what the worker's threads got of the CPUs meanwhile.
#pragma once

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
    const CpuWaits waits = cpu_waits();
    sample.waited_s = std::max(waits.of_threads_s - waits_.of_threads_s, 0.0);
    sample.crowded_s = std::max(waits.crowded_s - waits_.crowded_s, 0.0);
    return sample;
  }

 private:
  CpuWaits waits_ = cpu_waits();
  double delayed_s_ = main_thread_delay_s();
  double cpu_s_ = process_cpu_s();
  double start_s_ = now_s();
};

}  // namespace flopcheck
