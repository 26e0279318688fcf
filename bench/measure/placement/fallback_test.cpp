#include "bench/measure/placement/fallback_test.hpp"

#include <fmt/format.h>

#include "bench/machine/rating.hpp"
#include "bench/measure/placement/placement.hpp"
#include "bench/measure/placement/placement_signals.hpp"
#include "bench/measure/timer_check.hpp"
#include "bench/measure/warm_up.hpp"
#include "bench/os/clock.hpp"
#include "bench/os/host.hpp"
#include "bench/workloads/workload.hpp"

namespace flopcheck {
namespace {

// A launch this long hides its overhead, and the next size would take eight times as long.
constexpr double long_launch_s = 0.004;
constexpr int64_t max_test_size = 2048;
// Below this size a long launch is a surprise, and is confirmed with several in a row.
constexpr int64_t max_confirmed_size = 512;
constexpr uint32_t confirming_launches = 4;
constexpr double max_confirmed_launch_s = 0.05;
// However long the worker has waited for a CPU, the work is taken to fill this part of the time.
constexpr double max_wall_over_work = 100;

// Noise, or a sandbox that counts CPU time in ticks of 10 ms, can blur the short windows.
constexpr double slices_in_short_window = 1.25;
constexpr double long_window_s = 0.25;
// One step of a coarse CPU clock is then a third of the share that counts as quiet.
constexpr double min_clock_steps_in_window = 32;
// So many more readings a GPU gets before it is left in doubt.
constexpr int further_gpu_readings = 3;

// A skinny product takes about as long as one that fills the smallest tile.
constexpr int64_t min_effective_size = 16;
// A device does about this many in the time that it takes to read a byte.
constexpr double operations_for_byte = 8;

// The sizes are far apart, so that a new driver with a slightly different clock gets the same one.
constexpr std::array<int64_t, 6> fma_sizes = {2, 16, 128, 1024, 8192, 65536};
// The largest is twice the last cache of most GPUs that have a large one.
constexpr std::array<int64_t, 5> memory_sizes = {1, 4, 16, 64, 256};
constexpr std::array<int64_t, 3> gemm_sides = {128, 512, 2048};
// Matrix units are 2 to 30 times as fast.
constexpr int64_t mma_over_fma = 4;
constexpr double max_probe_launch_s = 0.008;
// A card that is further below its rating gets smaller probes, which the quick suite has time for.
constexpr double max_rating_over_test = 15;

class FallbackTester {
 public:
  FallbackTester(WorkerClient& worker, CpuReference& reference, DeviceRun& device)
      : worker_(worker), reference_(reference), device_(device) {}

  FallbackTest run(const Suite& suite, Gate::Pass* pass) {
    const bool claims_cpu = device_.device.type == DeviceType::cpu;
    // The other GPUs wait meanwhile, and the CPU is expected to do a CPU's work.
    const double slice_s = claims_cpu || pass != nullptr ? short_slice_s : suite.gpu_slice_s;
    try {
      if (!claims_cpu)
        device_.free_bytes_at_start = parse_count(worker_.read_state()["free_memory_bytes"]);
      test_.gflops = climb(Precision::f32);
      if (pass != nullptr) pass->enter(Gate::Way::alone);
      if (const ReferenceRun& host = reference_.record(); !host.rates.empty()) {
        device_.signals.host_cpus = online_cpu_count();
        device_.signals.host_gflops =
            std::ranges::max(host.rates) / host.threads * device_.signals.host_cpus;
      }
      if (suite.places_cpus || !claims_cpu) {
        place(slices_in_short_window * slice_s);
      } else {
        observe(device_.timer, measure(warm_up(worker_, predict_launch_s(test_, what_)).repeats));
      }
      if (has_clock_ && !test_.failure) {
        conclude(device_.timer, repeats_for(usual_slice_s, predict_launch_s(test_, what_)),
                 [this](uint32_t repeats) { return measure(repeats); });
      }
      if (suite.checks_launches && !test_.failure && !claims_cpu &&
          classify(device_.signals) != RunsOn::host) {
        if (pass != nullptr) pass->enter(Gate::Way::together);
        check_launches();
      }
      if (needs_f64()) test_.f64_gflops = climb(Precision::f64);
    } catch (const Failure& failure) {
      note_failure(failure);
    }
    device_.runs_on = classify(device_.signals);
    return test_;
  }

  // Doubles a square GEMM until one launch is long, and leaves that one prepared. Returns the best
  // rate.
  double climb(Precision precision, double enough_gflops = INFINITY) {
    prepare({"gemm", smallest_case().shape, precision});
    double gflops = 0;
    for (int64_t size = 2 * what_.shape.front();; size *= 2) {
      // The shorter of two, so that neither a compiler nor one stall passes for a slow device.
      const double first_s = working_s(worker_.warm_up(1));
      double launch_s = std::min(first_s, working_s(measure(1)));
      if (launch_s >= long_launch_s && launch_s < max_confirmed_launch_s) {
        // A GPU that is shared in time slices makes each submission wait, however short it is.
        const uint32_t repeats = size <= max_confirmed_size ? confirming_launches : 1;
        launch_s = std::min(launch_s, working_s(worker_.warm_up(repeats)) / repeats);
      }
      gflops = std::max(gflops, operation_count(what_) / launch_s * 1e-9);
      if (launch_s >= long_launch_s || size > max_test_size || gflops >= enough_gflops)
        return gflops;
      const Case last = what_;
      try {
        prepare({"gemm", {size, size, size}, precision});
      } catch (const Failure& failure) {
        if (failure.outcome() != Outcome::out_of_memory && failure.outcome() != Outcome::exhausted)
          throw;
        prepare(last);
        return gflops;
      }
    }
  }

 private:
  bool needs_f64() const {
    return device_.device.has_f64 && std::ranges::any_of(device_.results, [](const Result& row) {
             return row.what.precision == Precision::f64;
           });
  }

  void note_failure(const Failure& failure) {
    if (test_.failure) return;
    test_.failure = Result{.what = what_, .implementation = portable, .preparation = preparation_};
    set_failure(*test_.failure, failure);
  }

  // A wrong answer still tells the time that it took, so the fallback test goes on.
  Sample measure(uint32_t repeats, double window_s = 0, const std::vector<int>& cpus = {}) {
    Sample sample = worker_.measure(repeats, window_s, cpus);
    has_clock_ = sample.device_s.has_value();
    if (sample.verification.outcome == Outcome::ok) {
      device_.verified = true;
      const double gflops =
          operation_count(what_) * repeats * 1e-9 /
          (device_.device.type == DeviceType::cpu ? sample.wall_s : trusted_seconds(sample));
      if (what_.precision == Precision::f32)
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

  // A busy host delays our wake-up, and that must not make a GPU's short launch seem long.
  double working_s(const Sample& sample) const {
    if (device_.device.type == DeviceType::cpu) return sample.wall_s;
    const double trusted_s = trusted_seconds(sample);
    const double busy_s = trusted_s < sample.wall_s ? trusted_s : sample.wall_s - sample.delayed_s;
    return std::clamp(std::max(busy_s, sample.cpu_s), sample.wall_s / max_wall_over_work,
                      sample.wall_s);
  }

  void read_windows(double window_s, double pacing_s) {
    const Pace pace = warm_up(worker_, predict_launch_s(test_, what_), pacing_s);
    test_.gflops = std::max(test_.gflops, operation_count(what_) / pace.launch_s * 1e-9);
    const auto sleeping = [&](uint32_t repeats, const std::vector<int>& cpus) {
      return measure(repeats, window_s, cpus);
    };
    read_signals({sleeping, operation_count(what_), pace}, window_s, reference_, device_);
  }

  // Short windows settle most devices. On a starved host, a GPU is judged only by long ones.
  void place(double short_window_s) {
    const bool claims_cpu = device_.device.type == DeviceType::cpu;
    const double least_s = min_clock_steps_in_window * cpu_clock_step_s();
    for (int reading = 0; reading <= (claims_cpu ? 1 : further_gpu_readings); ++reading) {
      if (!claims_cpu) device_.signals.cpu_available = available_cpu_share();
      const bool is_short = reading == 0 && device_.signals.cpu_available >= starved_cpu_share;
      read_windows(is_short ? std::max(short_window_s, claims_cpu ? 0 : least_s)
                            : std::max(long_window_s, 2 * least_s),
                   short_window_s);
      if (classify(device_.signals) != RunsOn::unknown || test_.failure) return;
    }
  }

  // Runs the burn's load briefly. Any other slice verifies only its last launch.
  void check_launches() {
    what_ = checked_case(test_.gflops);
    preparation_ = {};
    BurnSlice slice;
    try {
      slice = worker_.check_launches(what_);
    } catch (const Failure& failure) {  // Without the memory or the kernels, it stays untested.
      if (is_fault(failure.outcome()) || !worker_.process().alive()) throw;
    }
    device_.checked_launches = slice.sample.repeats;
    if (slice.wrong_launches == 0) return;
    note_failure({Outcome::wrong_result,
                  fmt::format("{} of {} launches in a row gave a wrong output, with {} in all",
                              slice.wrong_launches, slice.sample.repeats,
                              counted(slice.wrong_elements, "wrong element"))});
  }

  WorkerClient& worker_;
  CpuReference& reference_;
  DeviceRun& device_;
  FallbackTest test_;
  Case what_;
  Preparation preparation_;
  bool has_clock_ = false;
};

Case largest_fitting(const char* workload, std::span<const int64_t> sizes, const FallbackTest& test,
                     const Device& device) {
  const FallbackTest expected{
      std::min(rated_gflops(device).value_or(test.gflops), max_rating_over_test * test.gflops)};
  const uint64_t room_bytes = std::min(device.memory_bytes / 4, device.max_buffer_bytes);
  const auto of_size = [&](int64_t size) {
    return Case{workload, Shape(is_probe({workload}) ? 1 : 3, size)};
  };
  Case fitting = of_size(sizes.front());
  for (const int64_t size : sizes) {
    if (predict_launch_s(expected, of_size(size)) <= max_probe_launch_s &&
        demand_of(of_size(size)).bytes <= static_cast<double>(room_bytes))
      fitting = of_size(size);
  }
  return fitting;
}

}  // namespace

FallbackTest run_fallback_test(WorkerClient& worker, CpuReference& reference, DeviceRun& device,
                               const Suite& suite, Gate::Pass* pass) {
  return FallbackTester(worker, reference, device).run(suite, pass);
}

double climb_to_f32_rate(WorkerClient& worker, CpuReference& reference, DeviceRun& device,
                         Precision precision, double f32_gflops) {
  return std::min(f32_gflops,
                  FallbackTester(worker, reference, device).climb(precision, f32_gflops));
}

double predict_launch_s(const FallbackTest& test, const Case& what) {
  const double own = what.precision == Precision::f64 ? test.f64_gflops
                     : is_16_bit(what.precision)      ? test.matrix_gflops
                                                      : 0;
  const double gflops = own > 0 ? own : test.gflops;
  if (gflops == 0) return 0;
  if (is_probe(what)) {
    const Demand demand = demand_of(what);
    return (demand.operations + operations_for_byte * demand.bytes) / gflops * 1e-9;
  }
  const auto [rows, cols, depth] = workload_of(what).product(what.shape);
  double operations = 2;
  for (const int64_t size : {rows, cols, depth}) {
    operations *= static_cast<double>(std::max(size, min_effective_size));
  }
  return operations / gflops * 1e-9;
}

std::vector<Case> fitting_probes(const FallbackTest& test, const Device& device) {
  return {largest_fitting("fma", fma_sizes, test, device),
          largest_fitting("memory", memory_sizes, test, device)};
}

std::vector<Case> fitting_matrix_cases(const FallbackTest& test, const Device& device) {
  const int64_t probe_size =
      mma_over_fma * largest_fitting("fma", fma_sizes, test, device).shape[0];
  const Shape square = largest_fitting("gemm", gemm_sides, test, device).shape;
  std::vector<Case> cases;
  for (const Precision precision : {Precision::f16, Precision::bf16}) {
    if (has_precision(device, precision))
      append(cases, {{"mma", {probe_size}, precision}, {"gemm", square, precision}});
  }
  return cases;
}

}  // namespace flopcheck
