// The devices in the order in which `pick` would choose them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bench/base/statistics.hpp"
#include "bench/model/device.hpp"
#include "bench/model/finding.hpp"

namespace flopcheck {

// One device with its best implementation.
struct Contender {
  Device device;
  std::string implementation;
  Estimate rate;    // In GFLOP/s; of several cases, the geometric mean.
  size_t rank = 0;  // From 1. Those that tie share one.
  bool picked = false;
  Strings doubts;  // The codes of those about its card.
  bool on_cpu = false;
  bool measured_busy = false;  // Another program had the GPU, so it may be faster than `rate`.
  bool in_use = false;         // By another process, now.
  size_t holders = 0;          // The jobs of other picks.
};

struct Exclusion {
  std::string device_id;
  std::string reason;
  bool busy = false;  // It is a GPU that could do the job, but for other programs.
  std::optional<double> rate;
};

struct Ranking {
  Strings cases;
  bool with_transfers = false;
  std::vector<Contender> contenders;
  std::vector<Exclusion> excluded;
  std::vector<Finding> findings;  // The run's.
  std::string reason;             // Why the winner won, or why there is none.
};

// Why it is not free; empty if it is.
inline std::string taken_text(const Contender& one) {
  return one.holders > 0 ? "another job that `pick` started holds it"
         : one.in_use    ? "another process is using it"
                         : "";
}

// Empty if there are fewer than were asked for.
inline std::vector<Device> winners_of(const Ranking& ranking) {
  std::vector<Device> winners;
  for (const Contender& contender : ranking.contenders) {
    if (contender.picked) winners.push_back(contender.device);
  }
  return winners;
}

}  // namespace flopcheck
