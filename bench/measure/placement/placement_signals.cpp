#include "bench/measure/placement/placement_signals.hpp"

#include "bench/measure/placement/placement.hpp"
#include "bench/measure/timer_check.hpp"
#include "bench/measure/warm_up.hpp"
#include "bench/os/clock.hpp"
#include "bench/os/host.hpp"
#include "bench/os/system.hpp"

namespace flopcheck {
namespace {

constexpr int idle_windows = 3;
constexpr int loaded_windows = 2;
// Several of the scheduler's slices, and more than a small quota allows in one period.
constexpr double spinning_s = 0.02;
constexpr double max_spinning_wall_s = 0.4;
// Two readings of the clock that are further apart had another thread between them.
constexpr double max_own_gap_s = 2e-4;
// No CPU clock shows less.
constexpr double least_cpu_s = 1e-5;
// An output that has nothing to do with the answer has a relative error of about 1 or more.
constexpr double max_error_of_work = 0.5;

template <typename Signal>
double median_of(const std::vector<Sample>& samples, const Signal& signal) {
  Numbers values;
  values.reserve(samples.size());
  for (const Sample& sample : samples) values.push_back(signal(sample));
  return median(values);
}

void read_under_load(const SignalSource& source, const std::vector<Sample>& idle, double launch_s,
                     double window_s, CpuReference& reference, DeviceRun& device) {
  PlacementSignals& signals = device.signals;
  // The load also delays our own wake-up, which a sound device clock leaves out. Taking the
  // fastest loaded window errs on the side of the device in the same way.
  TimerCheck timer;
  for (const Sample& sample : idle) observe(timer, sample);
  const bool use_device_clock = timer.compared == idle_windows && timer.implausible == 0;
  const auto time_s = [&](const Sample& sample) {
    return (use_device_clock ? sample.device_s.value_or(sample.wall_s) : sample.wall_s) /
           sample.repeats;
  };
  const auto cpu_s = [](const Sample& sample) {
    return std::max(sample.cpu_s, least_cpu_s) / sample.repeats;
  };
  const auto load = reference.start_load();
  if (!load) return;
  std::vector<int> cpus = load->cpus();
  // Work that had many CPUs and gets a few is given less to do.
  const double crowding =
      std::max(signals.cpu_share.value_or(0) / static_cast<double>(cpus.size()), 1.0);
  const uint32_t repeats = repeats_for(window_s / crowding, launch_s);
  if (cpus.size() == allowed_cpus().size()) cpus.clear();
  double most_cpu_s = 0;
  for (int window = 0; window < loaded_windows; ++window) {
    const Sample loaded = source.measure(repeats, cpus);
    const double slowdown = time_s(loaded) / median_of(idle, time_s);
    signals.slowdown = std::min(slowdown, signals.slowdown.value_or(slowdown));
    most_cpu_s = std::max(most_cpu_s, cpu_s(loaded));
    signals.cpu_time_kept = most_cpu_s / cpu_s(std::ranges::min(idle, {}, cpu_s));
    if (device.device.type == DeviceType::cpu && classify(signals) == RunsOn::host) return;
  }
}

}  // namespace

double available_cpu_share() {
  const double start_s = now_s();
  double last_s = start_s;
  double own_s = 0;
  while (own_s < spinning_s && last_s - start_s < max_spinning_wall_s) {
    const double gap_s = now_s() - last_s;
    last_s += gap_s;
    if (gap_s < max_own_gap_s) own_s += gap_s;
  }
  return std::min(own_s / (last_s - start_s), cpu_quota().value_or(1));
}

void read_signals(const SignalSource& source, double window_s, CpuReference& reference,
                  DeviceRun& device) {
  PlacementSignals& signals = device.signals;
  signals.cpu_share = signals.slowdown = std::nullopt;
  signals.gflops_per_cpu = 0;
  signals.cpu_time_kept = 1;
  double launch_s = source.pace.launch_s;
  if (signals.cpu_available < starved_cpu_share) {
    // The pace is that of the luckiest launch, which a starved driver on the CPU cannot keep.
    const Sample trial = source.measure(source.pace.repeats, {});
    launch_s = std::max(launch_s, (trial.wall_s - trial.delayed_s) / trial.repeats);
  }
  std::vector<Sample> idle;
  for (int window = 0; window < idle_windows; ++window) {
    const Sample& sample = idle.emplace_back(source.measure(repeats_for(window_s, launch_s), {}));
    // Output that was left unwritten, or holds old data, cost only the CPU time of asking for it.
    const Verification& seen = sample.verification;
    if (seen.outcome != Outcome::ok && seen.error.value_or(1) > max_error_of_work) return;
    observe(device.timer, sample);
  }
  signals.cpu_share = median_of(idle, [](const Sample& one) { return one.cpu_s / one.wall_s; });
  signals.cpu_wanted = median_of(idle, share_wanted);
  signals.gflops_per_cpu = median_of(idle, [&](const Sample& one) {
    return 1e-9 * source.operations * one.repeats / (one.cpu_s + least_cpu_s + cpu_clock_step_s());
  });
  if (needs_test_under_load(signals))
    read_under_load(source, idle, launch_s, window_s, reference, device);
}

double share_wanted(const Sample& sample) {
  if (this_system == System::windows) return 0;  // It tells only how busy other programs were.
  const double cpu_s = std::max(sample.cpu_s, least_cpu_s);
  const double working = cpu_s / std::max(sample.wall_s - sample.delayed_s, cpu_s);
  return std::max(sample.waited_s - (1 - working) * sample.delayed_s, 0.0) / sample.wall_s;
}

}  // namespace flopcheck
