// What a worker reports about one case.
#pragma once

#include "bench/model/case.hpp"
#include "bench/model/outcome.hpp"

namespace flopcheck {

// Copies a failure into a Result or a Driver.
template <typename Record>
void set_failure(Record& record, const Failure& failure) {
  record.outcome = failure.outcome();
  record.detail = failure.what();
  record.failure = failure.code();
}

struct Preparation {
  std::string schedule;
  std::string kernel_rev;  // For a library, its version.
  Demand demand;
};

struct Verification {
  Outcome outcome = Outcome::ok;
  std::optional<double> error;  // Relative, normwise; nothing if the output is not finite.
  std::string detail;
};

// Some launches in a row, and the check of what they wrote.
struct Sample {
  uint32_t repeats = 1;
  double wall_s = 0;
  double cpu_s = 0;                // All threads of the worker, without our own polling.
  std::optional<double> device_s;  // By the device's own clock, unchecked.
  Verification verification;
  double delayed_s = 0;  // How much of the wall time the worker spent waiting for a CPU.
  double waited_s = 0;   // That wait, summed over all the worker's threads.
  double crowded_s = 0;  // How long there was no CPU for it; see CpuWaits.
};

// What one of a plugin's own checks measured.
struct CheckResult {
  double value = 0;
  Unit unit = Unit::microseconds;
  Sample call;  // The times of the whole call.
};

// Collects the samples of one device, to tell a broken clock from one late wake-up.
struct TimerCheck {
  static constexpr int min_compared = 3;

  int compared = 0;
  int implausible = 0;
  Sample example;  // The last implausible one.

  bool is_wrong() const { return compared >= min_compared && 4 * implausible > 3 * compared; }
  // No sample speaks for the clock, and too few speak against it.
  bool is_open() const { return compared < min_compared && implausible == compared; }
};

}  // namespace flopcheck
