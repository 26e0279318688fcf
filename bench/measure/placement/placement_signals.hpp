// Reads the signals of the fallback test, with the case that a worker has prepared.
#pragma once

#include "bench/measure/cpu_reference.hpp"

namespace flopcheck {

// The share of one CPU that a busy thread gets now, in this process's group and at its priority.
double available_cpu_share();

// The share of the time in which the driver waited for a CPU. Our own thread's waits count as far
// as it was working: a driver may compute in it, and otherwise it only waits after each sleep.
double share_wanted(const Sample& sample);

struct SignalSource {
  // Launches while the worker's own thread sleeps, and verifies. Unless `cpus` is empty, the
  // driver's threads get only those.
  std::function<Sample(uint32_t repeats, const std::vector<int>& cpus)> measure;
  double operations;  // For one launch.
  Pace pace;
};

// Replaces the device's signals about CPU time with those of new windows of this length.
void read_signals(const SignalSource& source, double window_s, CpuReference& reference,
                  DeviceRun& device);

}  // namespace flopcheck
