// The little that must be known of a host's other runs to tell which of their faults still stand.
#pragma once

#include "bench/results/run.hpp"

namespace flopcheck {

struct RunTrace {
  std::string id, timestamp;
  bool is_burn = false;
  bool finished = false;
  Strings tested;                 // The ids of the devices that have a verified result.
  std::vector<Finding> findings;  // At least its faults and doubts.
};

inline RunTrace trace_of(const StoredRun& run) {
  RunTrace trace{
      run.id, run.timestamp,         run.measured.suite == burn_suite_name, !run.judgement.cut_off,
      {},     run.judgement.findings};
  for (const DeviceRun& device : run.measured.devices) {
    if (device.verified) trace.tested.push_back(device.device.id);
  }
  return trace;
}

}  // namespace flopcheck
