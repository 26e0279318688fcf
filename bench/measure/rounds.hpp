// Measures a suite on the chosen devices, round by round.
#pragma once

#include "bench/measure/workers/clients.hpp"
#include "bench/results/run.hpp"
#include "bench/workloads/suite.hpp"

namespace flopcheck {

struct Target {
  Device device;
  Strings implementations;
  // What the suite adds unasked. Their rows are dropped where they do not apply.
  Strings standard_libraries;
  Strings checks;
  // Cases and implementations that are tried whatever the suite has and the fallback test predicts.
  std::vector<std::pair<Case, std::string>> required;
  Properties variables;  // For its workers.
  // In `try`: the target that is this device as it is, and what to call it as a reference.
  std::optional<size_t> as_is;
  Reference as_is_reference;
};

struct MeasureOptions {
  Suite suite;
  WorkerOptions worker;
  std::optional<double> deadline_s;  // On the clock of now_s(). No case starts that would pass it.
  bool lists_libraries = false;
  bool serial = true;  // Otherwise the GPUs of one driver are measured at the same time.
  // Asked after the suite's rounds, and again after each of its answers, until it names no row.
  std::function<MoreRounds(const Measurements&)> plan_more;
};

// Gets what is about to be measured, and the share of the suite's rounds that is done.
using ProgressSink = std::function<void(const std::string& activity, std::optional<double> done)>;

// After a signal it returns with `signal` set, and with the rows that finished a round.
Measurements measure(const std::vector<Target>& targets, const MeasureOptions& options,
                     const ProgressSink& progress);

}  // namespace flopcheck
