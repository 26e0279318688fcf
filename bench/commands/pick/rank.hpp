#pragma once

#include <functional>
#include <string>
#include <vector>

#include "bench/commands/pick/ranking.hpp"
#include "bench/results/run.hpp"

namespace flopcheck {

// What a healthy device can offer the job now.
struct Offer {
  std::string objection;  // Why it cannot have the job; empty if it can.
  bool in_use = false;    // Other programs have it, or the memory that it lacks.
};

struct Job {
  struct Work {
    Case what;
    double operations;
  };
  std::vector<Work> cases;
  Strings implementations;  // Empty for any that the run has.
  bool with_transfers = false;
  size_t count = 1;
  bool one_driver = false;  // The winners must share a backend and a driver.
  std::function<Offer(const DeviceRun&)> offer_of;
};

// The run has been judged. Only healthy devices are asked for their offer. None is picked yet.
Ranking rank_devices(const StoredRun& run, const Run& seen, const Job& job);

}  // namespace flopcheck
