// Loads devices at the same time, for minutes.
#pragma once

#include "bench/measure/workers/clients.hpp"
#include "bench/results/run.hpp"

namespace flopcheck {

struct BurnOptions {
  double duration_s;
  WorkerOptions worker;
  std::function<bool(const DeviceRun&)> is_chosen;
  // Gets the results so far several times a second and, once the load runs, the time left.
  std::function<void(const Measurements&, std::optional<double> left_s)> watch;
};

// The run has each device's first rows. After a signal it returns with what was measured. Throws a
// UsageError if the system refuses a thread for each GPU.
Measurements burn_devices(const Run& run, const BurnOptions& options);

}  // namespace flopcheck
