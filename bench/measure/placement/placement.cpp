#include "bench/measure/placement/placement.hpp"

#include <algorithm>

namespace flopcheck {
namespace {

// A host driver uses a core or more, and a fifth of one is left to it beside four busy neighbours.
// A driver that only waits uses under a hundredth.
constexpr double busy_cpu_share = 0.18;
constexpr double quiet_cpu_share = 0.1;
// A host driver takes all that a busy thread can get, however little that is.
constexpr double quiet_share_of_available = 0.25;

// The load puts three threads on each core, so host work takes four times as long on an idle
// machine and still half as long again beside five busy neighbours. A GPU loses a few percent.
constexpr double host_slowdown = 1.5;
constexpr double quiet_slowdown = 1.25;
// An integrated GPU loses more, as the load takes its power. Work in another process of this host
// loses more still.
constexpr double max_quiet_device_slowdown = 2;
constexpr double max_fast_device_slowdown = 3;
// Beside the load, a spinning thread keeps a quarter of its CPU time.
constexpr double max_spinning_time_kept = 0.5;

// The CPU reference reaches about a third of the host's peak or more, and noise can halve it again.
constexpr double host_peak_margin = 6;
// A reference that was starved must not make a CPU look like a GPU. Two 512-bit FMA pipes at 6 GHz
// give less than this.
constexpr double max_gflops_per_cpu = 400;
// A few milliseconds of CPU time are counted less exactly.
constexpr double quiet_margin = 10;

bool outruns_host(const PlacementSignals& signals) {
  return signals.gflops && signals.host_gflops &&
         *signals.gflops > std::max(host_peak_margin * *signals.host_gflops,
                                    max_gflops_per_cpu * signals.host_cpus);
}

// A driver may spin a thread while it waits. That thread cannot have done this much work.
bool outruns_busy_cpus(const PlacementSignals& signals) {
  return signals.gflops > max_gflops_per_cpu && signals.gflops_per_cpu > max_gflops_per_cpu;
}

// The driver left the CPU time that it could have had, and did not wait for any.
bool leaves_cpus_alone(const PlacementSignals& signals) {
  return signals.gflops_per_cpu > quiet_margin * max_gflops_per_cpu ||
         (signals.cpu_share && signals.cpu_wanted < quiet_cpu_share &&
          *signals.cpu_share <
              std::min(quiet_cpu_share, quiet_share_of_available * signals.cpu_available));
}

}  // namespace

bool needs_test_under_load(const PlacementSignals& signals) {
  return signals.cpu_share >= quiet_cpu_share || leaves_cpus_alone(signals);
}

RunsOn classify(const PlacementSignals& signals) {
  const double slowdown = signals.slowdown.value_or(1);
  if (outruns_host(signals)) return RunsOn::device;
  if (outruns_busy_cpus(signals))
    return slowdown < max_fast_device_slowdown ? RunsOn::device : RunsOn::unknown;
  if (leaves_cpus_alone(signals))
    return slowdown < max_quiet_device_slowdown ? RunsOn::device : RunsOn::unknown;
  if (signals.cpu_share >= busy_cpu_share && slowdown >= host_slowdown) return RunsOn::host;
  // The device kept its speed with half the CPU time, so the CPU does not do its work.
  return signals.cpu_time_kept < max_spinning_time_kept && slowdown < quiet_slowdown
             ? RunsOn::device
             : RunsOn::unknown;
}

}  // namespace flopcheck
