// The errors that the drivers report during a burn: in the kernel's log, and as NVML's events,
// which a container gets too.
#pragma once

#include "bench/measure/workers/child.hpp"
#include "bench/results/run.hpp"

namespace flopcheck {

class NewEvents {
 public:
  // The machine has the kernel's log as it is before the burn.
  explicit NewEvents(const Facts& facts);

  // The run has the log as it is afterwards.
  void add_to(Measurements& run, const Machine& machine);

 private:
  std::vector<KernelEvent> take_xids();

  std::optional<std::vector<KernelEvent>> log_before_;
  std::optional<Child> listener_;
};

}  // namespace flopcheck
