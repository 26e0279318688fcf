// `pick` ranks the devices (rank.cpp), chooses the winners (winners.cpp) and prints the result
// (output.cpp).
#pragma once

#include "bench/report/layout.hpp"
#include "bench/results/run.hpp"

namespace flopcheck {

// Whether a healthy device can take the job now.
struct Offer {
  std::string exclusion_reason;  // Empty if it can.
  bool in_use = false;           // Other programs are using it, or the memory that it lacks.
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
  bool one_driver = false;                // The winners must share a backend and a driver.
  std::optional<Shape> shape_in_16_bits;  // Of a GEMM, if the user named no case.
  std::function<Offer(const DeviceRun&)> offer_of;
};

// One device, with its best implementation of each case.
struct Contender {
  Device device;
  Strings implementations;
  Estimate rate;    // In GFLOP/s; of several cases, the geometric mean.
  size_t rank = 0;  // From 1. Devices that tie share a rank.
  bool picked = false;
  Strings doubts;  // The codes of the inconclusive findings about its card.
  bool on_cpu = false;
  bool measured_busy = false;  // Another program was using the GPU, so `rate` may be too low.
  bool in_use = false;         // Another process is using it now.
  size_t holders = 0;          // How many jobs of other picks hold it.

  Case case_in_16_bits;          // Has no shape if none was measured.
  double gflops_in_16_bits = 0;  // Without such a case, its speed in f32.

  bool is_taken() const { return in_use || holders > 0; }
};

struct Exclusion {
  std::string device_id;
  std::string reason;
  bool busy = false;  // It is a GPU that could do the job if other programs were not using it.
  std::optional<double> rate;
  std::string name = device_id;  // The short one, where it is known.
};

struct Ranking {
  Strings cases;
  bool with_transfers = false;
  std::vector<Contender> contenders;
  std::vector<Exclusion> excluded;
  std::vector<Finding> findings;  // All of the run's.
  std::vector<Finding> problems;  // Those that are a fault, or inconclusive.
  Strings winner_ids;             // Empty if there are fewer devices than were asked for.
  std::string reason;             // Why the winner won, or why there is none.
  std::string winner_in_16_bits;  // Empty unless that is another device.
  Strings notes;
  ExitCode exit_code = exit_fault;
};

// Only healthy devices are asked for their offer. None is picked yet.
Ranking rank_devices(const StoredRun& run, const Run& seen, const Job& job);

// Picks the fastest free GPUs, then the least taken ones. The CPU wins only by its speed, and never
// because a GPU is busy.
Ranking choose_winners(Ranking ranking, const Job& job);
// The ids of the GPUs that other programs are using, or were using during the measurement.
Strings busy_devices(const Ranking& ranking);
// Whether the user may get no device, or a worse one than expected, and so must see the ranking.
bool needs_warning(const Ranking& ranking);

std::string ranking_text(const Ranking& ranking, bool verbose, const Palette& palette);
std::string ranking_json(const Ranking& ranking);

}  // namespace flopcheck
