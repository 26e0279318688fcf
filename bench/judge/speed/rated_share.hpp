// What a device reached, beside what it should reach.
#pragma once

#include "bench/results/run.hpp"

namespace flopcheck {

// In the row's unit. Nothing for f64, which the makers cut as they please, or for tf32.
std::optional<double> rated_value(const Device& device, const Result& result);
// The row's value over that.
std::optional<double> rated_share(const Device& device, const Result& result);

struct ProbeRate {
  Case what;
  double rate;  // Of its best slice: noise only slows.
};

// Noise only slows. The row has rounds.
double best_slice(const Result& result);

// Of the device's probes of this workload and precision, the largest that was measured.
std::optional<ProbeRate> largest_probe(const DeviceRun& device, std::string_view workload,
                                       Precision precision = Precision::f32,
                                       int64_t max_size = INT64_MAX);

// What those probes reached, over the rating and over the nominal bandwidth.
std::optional<double> fma_share(const DeviceRun& device);
std::optional<double> memory_share(const DeviceRun& device);
// The MMA probe's speed in the slower of its precisions, over the FMA probe's.
std::optional<double> matrix_gain(const DeviceRun& device);

// How near a case comes to the limits that the probes measured on its device.
struct Roofline {
  double gflops;      // The most that the probes allow this case.
  double share;       // Of that. Noise can take it past 1.
  std::string bound;  // The probe that sets the limit: "fma", "mma", "memory" or "launch".
};

// Nothing for a probe, a case that was not measured, or a precision without a probe. A library may
// be faster than our MMA probe, so its 16-bit rows have none.
std::optional<Roofline> roofline_of(const DeviceRun& device, const Result& result);

}  // namespace flopcheck
