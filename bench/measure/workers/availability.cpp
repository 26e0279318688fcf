#include "bench/measure/workers/availability.hpp"

#include "bench/os/host.hpp"

namespace flopcheck {

Availability check_availability(const Device& device, const WorkerOptions& options) {
  Availability now{.refusal = device.unsupported, .free_bytes = device.memory_bytes};
  if (device.uses_host_memory) now.free_bytes = std::min(now.free_bytes, free_memory_bytes());
  if (!now.refusal.empty()) return now;
  try {
    WorkerClient worker(options);
    worker.open(device);
    Properties state = worker.read_state();
    now.in_use = parse_count(state["other_processes"]) > 0;
    if (const auto free = parse_count(state["free_memory_bytes"]))
      now.free_bytes = std::min<uint64_t>(now.free_bytes, *free);
  } catch (const Failure& failure) {
    now.refusal = failure.what();
    // A driver that lists a device and declines to open it has given it to one process alone.
    now.in_use =
        failure.outcome() == Outcome::exhausted || failure.outcome() == Outcome::unsupported;
  }
  return now;
}

}  // namespace flopcheck
