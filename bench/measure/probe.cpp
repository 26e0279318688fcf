#include "bench/measure/probe.hpp"

#include <algorithm>
#include <cmath>

#include "bench/facts/host.hpp"
#include "bench/measure/slices.hpp"
#include "bench/workloads/suite.hpp"
#include "bench/workloads/workload.hpp"

namespace flopcheck {
namespace {

// A launch this long hides its overhead, and the next size would take eight times as long.
constexpr double long_launch_s = 0.004;
constexpr int64_t max_probe_size = 2048;
// Below this size a long launch is a surprise, and is confirmed with several in a row.
constexpr int64_t max_confirmed_size = 512;
constexpr uint32_t confirming_launches = 4;

// Noise, or a sandbox that counts CPU time in ticks of 10 ms, can blur the short windows.
constexpr double short_window_s = 0.05;
constexpr double long_window_s = 0.25;
constexpr int windows = 3;

// A skinny product takes about as long as one that fills the smallest tile.
constexpr int64_t min_effective_size = 16;

class Prober {
 public:
  Prober(WorkerClient& worker, ControlClient& control, DeviceRun& device)
      : worker_(worker), control_(control), device_(device) {}

  Probe run(const ControlRun& host, bool places) {
    try {
      climb();
      if (control_.slice(slice_s, worker_.process())) {
        device_.signals.host_cpus = online_cpu_count();
        device_.signals.host_gflops =
            std::ranges::max(host.rates) / host.threads * device_.signals.host_cpus;
      }
      if (places) {
        read_signals(short_window_s);
        if (classify(device_.signals) == RunsOn::unknown) read_signals(long_window_s);
      } else {
        measure(warm_up(worker_, predict_launch_s(probe_, what_)).repeats, false);
      }
    } catch (const Setback& setback) {
      control_.set_load(false);
      note_failure(setback);
    }
    device_.runs_on = classify(device_.signals);
    return probe_;
  }

 private:
  void note_failure(const Setback& setback) {
    if (probe_.failure) return;
    probe_.failure = Result{.what = what_,
                            .implementation = portable,
                            .preparation = preparation_,
                            .outcome = setback.outcome(),
                            .detail = setback.what()};
  }

  // A wrong answer still tells the time that it took, so the probe goes on.
  Sample measure(uint32_t repeats, bool sleeping) {
    Sample sample = worker_.measure(repeats, sleeping);
    if (sample.verification.outcome == Outcome::ok) {
      device_.verified = true;
      if (!loaded_) observe(device_.timer, sample);
      const double gflops = operation_count(what_) * repeats / sample.wall_s * 1e-9;
      device_.signals.gflops = std::max(device_.signals.gflops.value_or(0), gflops);
    } else {
      note_failure({sample.verification.outcome, sample.verification.detail});
    }
    return sample;
  }

  void prepare(const Case& what) {
    what_ = what;
    preparation_ = {};
    preparation_ = worker_.prepare(what, portable);
  }

  // Doubles a square GEMM until one launch is long, and leaves that one prepared.
  void climb() {
    prepare(smallest_case());
    for (int64_t size = 2 * what_.shape.front();; size *= 2) {
      // The shorter of two, so that neither a compiler nor one stall passes for a slow device.
      const double first_s = worker_.warm_up(1).wall_s;
      double launch_s = std::min(first_s, measure(1, false).wall_s);
      if (launch_s >= long_launch_s && launch_s < short_window_s) {
        // A GPU that is shared in time slices makes each submission wait, however short it is.
        const uint32_t repeats = size <= max_confirmed_size ? confirming_launches : 1;
        launch_s = std::min(launch_s, worker_.warm_up(repeats).wall_s / repeats);
      }
      probe_.gflops = std::max(probe_.gflops, operation_count(what_) / launch_s * 1e-9);
      if (launch_s >= long_launch_s || size > max_probe_size) return;
      const Case last = what_;
      try {
        prepare({"gemm", {size, size, size}});
      } catch (const Setback& setback) {
        if (setback.outcome() != Outcome::out_of_memory) throw;
        prepare(last);
        return;
      }
    }
  }

  void read_signals(double window_s) {
    const Pace pace = warm_up(worker_, predict_launch_s(probe_, what_), window_s);
    probe_.gflops = std::max(probe_.gflops, operation_count(what_) / pace.launch_s * 1e-9);
    Numbers shares;
    Numbers idle_s;
    TimerCheck timer;
    std::vector<Sample> idle;
    for (int window = 0; window < windows; ++window) {
      const Sample& sample = idle.emplace_back(measure(pace.repeats, true));
      if (sample.verification.outcome == Outcome::no_work) return;
      shares.push_back(sample.cpu_s / sample.wall_s);
      observe(timer, sample);
    }
    device_.signals.cpu_share = median(shares);

    // The load also delays our own wake-up, which a sound device clock leaves out. Taking the
    // fastest loaded window errs on the side of the device in the same way.
    const bool use_device_clock = timer.compared == windows && timer.implausible == 0;
    const auto seconds = [&](const Sample& sample) {
      return use_device_clock ? sample.device_s.value_or(sample.wall_s) : sample.wall_s;
    };
    for (const Sample& sample : idle) idle_s.push_back(seconds(sample));
    if (!control_.set_load(true)) return;
    loaded_ = true;
    const double loaded_s =
        std::min(seconds(measure(pace.repeats, true)), seconds(measure(pace.repeats, true)));
    control_.set_load(false);
    loaded_ = false;
    device_.signals.slowdown = loaded_s / median(idle_s);
  }

  WorkerClient& worker_;
  ControlClient& control_;
  DeviceRun& device_;
  Probe probe_;
  bool loaded_ = false;  // The wall clock is then no measure of the device's own.
  Case what_;
  Preparation preparation_;
};

}  // namespace

Probe probe_device(WorkerClient& worker, ControlClient& control, const ControlRun& host,
                   DeviceRun& device, bool places) {
  return Prober(worker, control, device).run(host, places);
}

double predict_launch_s(const Probe& probe, const Case& what) {
  if (probe.gflops == 0) return 0;
  const auto [rows, cols, depth] = workload_of(what).product(what.shape);
  double operations = 2;
  for (const int64_t size : {rows, cols, depth}) {
    operations *= static_cast<double>(std::max(size, min_effective_size));
  }
  return operations / probe.gflops * 1e-9;
}

}  // namespace flopcheck
