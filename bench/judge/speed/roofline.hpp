// How near a case comes to the limits that the probes measured on its device.
#pragma once

#include "bench/results/run.hpp"

namespace flopcheck {

struct Roofline {
  double gflops;      // The most that the probes allow this case.
  double share;       // Of that. Noise can take it past 1.
  std::string bound;  // The probe that sets the limit: "fma", "memory" or "launch".
};

// Nothing for a probe, a case that was not measured, or a precision without an FMA probe.
std::optional<Roofline> roofline_of(const DeviceRun& device, const Result& result);

}  // namespace flopcheck
