#include "bench/measure/timer_check.hpp"

#include "bench/measure/warm_up.hpp"

namespace flopcheck {
namespace {

// The wall time, less any wait for a CPU, contains the device's, plus an enqueue and a wake-up. A
// trusted clock can therefore overstate a rate by a ninth at most.
constexpr double min_trusted_share = 0.9;
// Two crystals differ by far less than this.
constexpr double max_trusted_share = 1.01;

// A busy host can delay the wake-up by a few scheduler slices, so only longer samples are judged,
// and only by a wide margin. A wrong clock is far off: rusticl 22.3 reports 1 ns for everything.
constexpr double min_judged_s = 0.01;
constexpr double min_plausible_share = 0.25;
constexpr double max_plausible_share = 1.1;
// However long the worker has waited, the work is taken to fill this part of the wall time.
constexpr double max_stretch = 20;

// A wait for a CPU may fall before, during or after the device's work.
bool share_between(const Sample& sample, double low, double high) {
  return sample.device_s > 0 && sample.device_s <= high * sample.wall_s &&
         sample.device_s >=
             low * std::max(sample.wall_s - sample.delayed_s, sample.wall_s / max_stretch);
}

}  // namespace

double trusted_seconds(const Sample& sample) {
  return share_between(sample, min_trusted_share, max_trusted_share) ? *sample.device_s
                                                                     : sample.wall_s;
}

double pacing_seconds(const Sample& sample) {
  if (!share_between(sample, min_plausible_share, max_trusted_share)) return sample.wall_s;
  return std::min(trusted_seconds(sample),
                  std::max(*sample.device_s, sample.wall_s - sample.delayed_s));
}

// On Linux the wait comes from /proc/PID/schedstat, which leaves out a hypervisor's time.
std::optional<double> unhindered_share(const Sample& sample) {
  if (sample.wall_s <= 0) return std::nullopt;
  // The worker's threads also wait for each other, but then one of them is running.
  return 1 - std::clamp(sample.wall_s - sample.cpu_s, 0.0, sample.crowded_s) / sample.wall_s;
}

void observe(TimerCheck& check, const Sample& sample) {
  if (!sample.device_s || sample.wall_s < min_judged_s) return;
  ++check.compared;
  if (share_between(sample, min_plausible_share, max_plausible_share)) return;
  ++check.implausible;
  check.example = sample;
}

void conclude(TimerCheck& check, uint32_t repeats, const std::function<Sample(uint32_t)>& measure) {
  while (check.is_open() && repeats <= max_repeats) {
    const Sample sample = measure(repeats);
    if (!sample.device_s || sample.verification.outcome != Outcome::ok) return;
    observe(check, sample);
    if (sample.wall_s < min_judged_s) repeats *= 2;
  }
}

}  // namespace flopcheck
