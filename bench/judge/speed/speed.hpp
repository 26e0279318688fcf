// The one estimator of a result's speed: `compare`, `history`, `fleet`, `report` and the exports
// all use it. Speeds are logarithms, in which noise is about symmetric and ratios are sums.
#pragma once

#include "bench/results/run.hpp"

namespace flopcheck {

// Whole runs differ by this much more than their rounds show, and no number of rounds removes it.
inline constexpr double run_noise = 0.01;

// What a history or a fleet keeps of each of its millions of results.
struct Level {
  double level = 0;  // Higher is faster, in any unit.
  double noise = 0;  // An upper estimate of its standard error; 0 for a single round.
};

// The trimmed mean of the rounds, so that one stalled round neither moves it nor hides a change.
struct Speed : Level {
  bool by_reference = false;
  bool disturbed = false;  // Another program used the CPUs, and too few quiet rounds remain.
  double cpu_share = 1;    // If it is disturbed, the median share of CPU time that its rounds got.
  size_t rounds = 0;       // Those that count.
  Variance variance;
  double value = 0;  // The same mean of the rates as they were measured, in the row's unit.
};

// Every round has readings of a reference.
bool has_reference(const Result& result);
// The speeds of the rounds in which no other program used the CPUs, in their order.
Numbers quiet_rounds(const Result& result, bool by_reference);
// Those of the rounds after the last quiet one.
Numbers disturbed_last_rounds(const Result& result, bool by_reference);
// The result is ok, and with `by_reference` it has_reference().
Speed speed_of(const Result& result, bool by_reference);
// Against the CPU reference, if the device runs on the CPU and the rounds allow it.
Speed speed_of(const DeviceRun& device, const Result& result);
// The wait for a CPU may be why a GPU's row has only this ratio of its earlier speed.
bool waiting_explains(const Speed& speed, double ratio);
// What must be equal for two such speeds to be comparable; empty for a raw one.
std::string basis_of(const Result& result, const Speed& speed);
// The speed is the host's and has no reference, so it follows whatever else the machine does. A
// file that has lost its `extra` does not count: its values are all that there is to go by.
bool drifts_with_host(const StoredRun& run, const DeviceRun& device, const Speed& speed);
// The device computes on the CPU, and another program was using the CPUs in most of its rounds.
bool is_disturbed(const DeviceRun& device);

}  // namespace flopcheck
