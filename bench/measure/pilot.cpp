#include "bench/measure/pilot.hpp"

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
constexpr int64_t max_pilot_size = 2048;
// Below this size a long launch is a surprise, and is confirmed with several in a row.
constexpr int64_t max_confirmed_size = 512;
constexpr uint32_t confirming_launches = 4;

// Noise, or a sandbox that counts CPU time in ticks of 10 ms, can blur the short windows.
constexpr double short_window_s = 0.05;
constexpr double long_window_s = 0.25;
constexpr int windows = 3;

// A skinny product takes about as long as one that fills the smallest tile.
constexpr int64_t min_effective_size = 16;
// A device does about this many in the time that it takes to read a byte.
constexpr double operations_for_byte = 8;

class Piloting {
 public:
  Piloting(WorkerClient& worker, ControlClient& control, DeviceRun& device)
      : worker_(worker), control_(control), device_(device) {}

  Pilot run(const ControlRun& host, bool places) {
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
        measure(warm_up(worker_, predict_launch_s(pilot_, what_)).repeats, false);
      }
    } catch (const Setback& setback) {
      control_.set_load(false);
      note_failure(setback);
    }
    device_.runs_on = classify(device_.signals);
    return pilot_;
  }

 private:
  void note_failure(const Setback& setback) {
    if (pilot_.failure) return;
    pilot_.failure = Result{.what = what_,
                            .implementation = portable,
                            .preparation = preparation_,
                            .outcome = setback.outcome(),
                            .detail = setback.what()};
  }

  // A wrong answer still tells the time that it took, so the pilot goes on.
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
      pilot_.gflops = std::max(pilot_.gflops, operation_count(what_) / launch_s * 1e-9);
      if (launch_s >= long_launch_s || size > max_pilot_size) return;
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
    const Pace pace = warm_up(worker_, predict_launch_s(pilot_, what_), window_s);
    pilot_.gflops = std::max(pilot_.gflops, operation_count(what_) / pace.launch_s * 1e-9);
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
  Pilot pilot_;
  bool loaded_ = false;  // The wall clock is then no measure of the device's own.
  Case what_;
  Preparation preparation_;
};

}  // namespace

Pilot run_pilot_on(WorkerClient& worker, ControlClient& control, const ControlRun& host,
                   DeviceRun& device, bool places) {
  return Piloting(worker, control, device).run(host, places);
}

double predict_launch_s(const Pilot& pilot, const Case& what) {
  if (pilot.gflops == 0) return 0;
  if (is_probe(what)) {
    const Demand demand = demand_of(what);
    return (demand.operations + operations_for_byte * demand.bytes) / pilot.gflops * 1e-9;
  }
  const auto [rows, cols, depth] = workload_of(what).product(what.shape);
  double operations = what.precision == "f64" ? 4 : 2;
  for (const int64_t size : {rows, cols, depth}) {
    operations *= static_cast<double>(std::max(size, min_effective_size));
  }
  return operations / pilot.gflops * 1e-9;
}

}  // namespace flopcheck
