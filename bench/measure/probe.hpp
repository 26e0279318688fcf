// The first contact with a device: how fast it is, and where its work is done.
#pragma once

#include <optional>

#include "bench/measure/clients.hpp"

namespace flopcheck {

struct Probe {
  double gflops = 0;              // On the largest square GEMM tried; 0 if none ran.
  std::optional<Result> failure;  // The first thing that went wrong, as a row.
};

// Also sets the device's signals and, if `places`, its runs_on. The worker may be dead afterwards.
Probe probe_device(WorkerClient& worker, ControlClient& control, const ControlRun& host,
                   DeviceRun& device, bool places);

// The seconds that one launch should take; 0 if the probe knows nothing.
double predict_launch_s(const Probe& probe, const Case& what);

}  // namespace flopcheck
