// Rates and times, in the unit that reads best.
#pragma once

#include "bench/results/run.hpp"

namespace flopcheck {

// Values that stand beside each other share one.
struct Scale {
  double size;  // In the stored unit.
  std::string name;

  std::string number(double value) const { return number_text(value / size); }
  std::string text(double value) const { return number(value) + " " + name; }
};

// TFLOP/s from 1000 GFLOP/s on, and ns, ms or s for a time.
Scale scale_for(double value, Unit unit);

inline std::string quantity_text(double value, Unit unit) {
  return scale_for(value, unit).text(value);
}

// How long one launch takes at this rate; empty if its work is not known.
std::string launch_time_text(double rate, Unit unit, const Demand& demand);

// "0.85x", "312x" or "<0.01x"
std::string times_text(double ratio);

}  // namespace flopcheck
