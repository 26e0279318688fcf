#pragma once

#include <optional>

#include "bench/model/device.hpp"

namespace flopcheck {

// A GPU's FP32 peak in GFLOP/s: its units, their lanes, two operations for each, and its clock.
// Nothing for a CPU, or if its architecture or clock is not known.
std::optional<double> rated_gflops(const DeviceClaims& device);

}  // namespace flopcheck
