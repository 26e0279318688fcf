// One case, ready to run on an open device.
#pragma once

#include "bench/children/worker/buffers.hpp"
#include "bench/children/worker/pinning.hpp"

namespace flopcheck {

class LoadedCase {
 public:
  // Allocates, fills and compiles. `schedule` is a line as in kernels/schedules.txt, or empty for
  // the best one that the device accepts.
  LoadedCase(const OpenDevice& device, Case what, const std::string& implementation,
             const std::string& schedule);

  const Preparation& preparation() const { return preparation_; }

  // The harness's own work, kept apart so that its time is not blamed on a driver.
  void compute_reference();

  // Runs without verifying, and decides which threads to pin.
  Sample warm_up(uint32_t repeats);

  // Runs without verifying, for a reference whose answer is already known to be right.
  Sample time(uint32_t repeats) { return run(repeats, false); }
  // Poisons the outputs, runs, and verifies what these launches wrote. If `sleeping`, this thread
  // polls and sleeps instead of blocking in the driver. Unless `cpus` is empty, the driver's
  // threads get only those.
  Sample measure(uint32_t repeats, bool sleeping, const std::vector<int>& cpus);

  // What the device reports `after_s` into a run of launches; empty if it reports nothing.
  Properties read_telemetry(uint32_t repeats, double after_s);

  // The seconds that one use's inputs and outputs take to copy. The inputs are lost.
  double time_transfers() const;

  // The steps of one launch.
  Steps steps() const;
  const Buffers& buffers() const { return buffers_.value(); }

 private:
  void load_buffers(const Plan& plan);
  void load_portable(const Schedule& schedule);
  void load_best_portable();
  void load_library(const std::string& library);
  // Returns the CPU time of our own waiting, which is not the driver's.
  double poll_until_done() const;
  Sample run(uint32_t repeats, bool sleeping);

  const OpenDevice& device_;
  Case what_;
  Preparation preparation_;
  std::optional<Buffers> buffers_;
  std::vector<Held<FlopcheckStep>> steps_;
  bool copies_ = false;  // The case is a copy to or from the host, and has no launches.
  Checker checker_;
  Pinning pinning_;
};

// The schedules that fit the device, in the order in which to try them. Where the compiler of a GPU
// runs out of registers for the best one, a schedule with fewer sums for each thread goes first.
std::vector<const Schedule*> schedules_to_try(const OpenDevice& device, const Case& what);

}  // namespace flopcheck
