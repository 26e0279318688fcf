// Speeds as logarithms, in which noise is about symmetric and ratios are sums.
#pragma once

#include "bench/model/run.hpp"

namespace flopcheck {

// Another program was using the CPUs.
bool is_disturbed(const Round& round);

// A balance is the speed of the control's slowest thread over the mean of them all.
double logarithm_of_balance(double balance);

// The round needs the readings of the control that are asked for.
double speed_in(const Round& round, bool by_control, bool by_balance);

// One number for a result, where many runs are set side by side.
struct Speed {
  double level = 0;  // Higher is faster, in any unit.
  double noise = 0;  // Its standard error by the rounds; 0 for a single round.
  bool by_control = false;
  bool disturbed = false;
};

// The result is ok.
Speed speed_of(const DeviceRun& device, const Result& result);

bool is_disturbed(const DeviceRun& device);

}  // namespace flopcheck
