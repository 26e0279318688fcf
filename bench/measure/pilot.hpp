// The first contact with a device: how fast it is, and where its work is done.
#pragma once

#include <optional>

#include "bench/measure/clients.hpp"

namespace flopcheck {

struct Pilot {
  double gflops = 0;              // On the largest square GEMM tried; 0 if none ran.
  std::optional<Result> failure;  // The first thing that went wrong, as a row.
};

// Also sets the device's signals and, if `places`, its runs_on. The worker may be dead afterwards.
Pilot run_pilot_on(WorkerClient& worker, ControlClient& control, const ControlRun& host,
                   DeviceRun& device, bool places);

// The seconds that one launch should take; 0 if the pilot knows nothing.
double predict_launch_s(const Pilot& pilot, const Case& what);

}  // namespace flopcheck
