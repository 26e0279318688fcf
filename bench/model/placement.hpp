// Where a device's work is really done, from measurements alone.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

namespace flopcheck {

enum class RunsOn { unknown, host, device };

constexpr auto names_of(RunsOn /*any*/) {
  return std::array{"unknown", "host", "device"};
}

struct PlacementSignals {
  // The worker's CPU time over wall time while its submitting thread sleeps.
  std::optional<double> cpu_share;
  // How much longer the same work takes while our own threads occupy every core.
  std::optional<double> slowdown;
  // Verified throughput, and what all of the host's cores could give at the CPU reference's best
  // rate.
  std::optional<double> gflops;
  std::optional<double> host_gflops;
  unsigned host_cpus = 1;
  // The share of one CPU that a busy thread got just before: little under `nice` or a quota.
  double cpu_available = 1;
  // The time that the driver's threads waited for a CPU, over wall time.
  double cpu_wanted = 0;
  // The work that was done for each second of the worker's CPU time.
  double gflops_per_cpu = 0;
  // The CPU time of one launch beside our threads, over that without them. Work on the CPU needs
  // the same time either way, and a thread that only spins loses it.
  double cpu_time_kept = 1;
};

}  // namespace flopcheck
