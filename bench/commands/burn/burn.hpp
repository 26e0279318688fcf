// Loads devices at the same time, for minutes.
#pragma once

#include "bench/measure/workers/clients.hpp"
#include "bench/results/run.hpp"

namespace flopcheck {

// Wrong answers are counted, and the load goes on. Any other fault ends the load.
inline bool ends_load(Outcome outcome) {
  return is_fault(outcome) && outcome != Outcome::wrong_result;
}

struct BurnOptions {
  double duration_s;
  WorkerOptions worker;
  std::function<bool(const DeviceRun&)> is_chosen;
  // Gets the results so far several times a second and, once the load runs, the time left.
  std::function<void(const Measurements&, std::optional<double> left_s)> watch;
};

// The run has each device's first rows. After a signal it returns with what was measured. Throws a
// UsageError if the system refuses a thread for each GPU.
Measurements burn_devices(const Run& run, const BurnOptions& options);

// The errors that the drivers report during a burn: in the kernel's log, and as NVML's events,
// which also reach a container.
class NewEvents {
 public:
  // `facts` has the kernel's log from before the burn.
  explicit NewEvents(const Facts& facts);

  // `machine` has the kernel's log from after the burn.
  void add_to(Measurements& run, const Machine& machine);

 private:
  std::vector<KernelEvent> take_xids();

  std::optional<std::vector<KernelEvent>> log_before_;
  std::optional<Child> listener_;
};

}  // namespace flopcheck
