// Times benchmarks in workers. Only one worker is alive at a time.
#pragma once

#include <benchmark/benchmark.h>

#include "bench/judge/judge.hpp"
#include "bench/judge/obstacles.hpp"
#include "bench/machine/host/own_names.hpp"
#include "bench/measure/device_meter.hpp"
#include "bench/measure/timer_check.hpp"
#include "bench/os/output_file.hpp"
#include "bench/report/layout.hpp"

namespace flopcheck {

// The time of a failed benchmark, as in `export`. compare.py would show a time of 0 as a speed-up.
inline constexpr double failed_time_s = 3600;

// A device, and what its benchmarks share.
struct BenchDevice : DeviceRun {
  std::optional<FallbackTest> test;
  std::optional<Failure> failure;  // It fails every benchmark of the device.
  Properties programs;             // Compiled by one worker, for the later ones.
};

struct Benchmark {
  BenchDevice& owner;
  Case what;
  std::string implementation;
  std::string schedule;     // A line of --schedules.
  std::string plugin_path;  // Of the plugin that has this schedule.
  std::optional<Failure> failure;
};

class BenchMeter {
 public:
  BenchMeter(const MeasureOptions& options, const Run& run) : options_(options), run_(run) {}

  // A failure is left to the reporter. SkipWithError aborts the library if only some repetitions
  // call it.
  void run(Benchmark& one, benchmark::State& state) {
    while (state.KeepRunningBatch(state.max_iterations)) {
      double seconds = failed_time_s;
      try {
        if (!one.failure) seconds = time_launches(one, state.max_iterations, state);
      } catch (const Failure& failure) {
        fail(one, failure);
      } catch (const UsageError& error) {  // No process could be started.
        fail(one, {Outcome::limited, error.what()});
      } catch (const std::exception& error) {
        fail(one, unusable_answer(error));
      }
      state.SetIterationTime(seconds);
    }
  }

  void report(const Finding& finding) {
    if (finding.severity != Severity::note) write_standard_error(finding_text(finding, {}));
    faulty_ = faulty_ || finding.severity == Severity::fail;
    doubtful_ = doubtful_ || finding.inconclusive;
  }

  int exit_code(bool measured) const {
    return faulty_ ? exit_fault : doubtful_ || !measured ? exit_inconclusive : exit_healthy;
  }

 private:
  // The fallback test of `run`. A case that it fails does not stop the device's other cases.
  void test_device(BenchDevice& owner) {
    ReferenceRun host;
    CpuReference reference(host, options_.worker.timeout_s);
    std::optional<Result>& failed = owner.test.emplace().failure;
    try {
      if (!owner.device.unsupported.empty())
        throw Failure(Outcome::unsupported, owner.device.unsupported);
      if (owner.device.type != DeviceType::cpu) reference.start_round();
      worker_.emplace(options_.worker).open(owner.device);
      *owner.test = run_fallback_test(*worker_, reference, owner, options_.suite, nullptr);
    } catch (const Failure& failure) {
      owner.failure = failure;
      set_failure(failed.emplace(Result{smallest_case(), portable}), failure);
    }
    DeviceRun tested = owner;
    tested.results.clear();
    if (failed) {
      tested.results.emplace_back(*failed).outcome =
          outcome_of({failed->outcome, failed->detail, failed->failure});
      // Each further hang would cost a whole timeout.
      if (failed->outcome == Outcome::timeout) owner.failure = {failed->outcome, failed->detail};
    }
    Judgement judgement;
    judge_device(tested, run_, judgement);
    for (const Finding& finding : judgement.findings) report(finding);
    if (fell_back(owner))
      owner.failure = {Outcome::error, "it says it is a GPU but runs on the CPU"};
  }

  void prepare(const Benchmark& one) {
    BenchDevice& owner = one.owner;
    worker_.reset();
    if (!owner.test && !owner.failure) test_device(owner);
    if (owner.failure) throw Failure(*owner.failure);
    if (one.implementation == portable && !has_precision(owner.device, one.what.precision))
      throw Failure(Outcome::unsupported, why_not_in(one.what.precision, owner.device));
    const double launch_s = predict_launch_s(*owner.test, one.what);
    if (launch_s > longest_launch_s(owner, options_) && one.what != smallest_case())
      throw Failure(Outcome::too_slow,
                    "one launch would take about " + number_text(launch_s) + " s");

    Device device = owner.device;
    if (!one.plugin_path.empty()) device.plugin_path = one.plugin_path;
    worker_.emplace(options_.worker).open(device, owner.programs, is_16_bit(one.what.precision));
    prepared_ = worker_->prepare(one.what, one.implementation, one.schedule);
    const auto launch = [this](uint32_t repeats) { return worker_->warm_up(repeats); };
    pace_ = owner.runs_on == RunsOn::device ? warm_up_gpu(launch, launch_s)
                                            : warm_up(*worker_, launch_s);
    if (one.implementation == portable) owner.programs.merge(worker_->read_programs());
  }

  double time_launches(const Benchmark& one, int64_t launches, benchmark::State& state) {
    // Each repetition gets a new worker. Within a repetition, the library only raises the count.
    if (&one != last_ || launches <= last_launches_) prepare(one);
    last_ = &one;
    last_launches_ = launches;
    double seconds = 0, error = 0;
    for (int64_t left = launches, slices = (launches - 1) / pace_.repeats + 1; left > 0; --slices) {
      const Sample sample = worker_->measure(static_cast<uint32_t>(left / slices));
      require_right(sample);
      left -= left / slices;
      seconds += one.owner.runs_on == RunsOn::device ? trusted_seconds(sample) : sample.wall_s;
      error = std::max(error, sample.verification.error.value_or(0));
    }
    state.counters[name_of(unit_of(one.what))] =
        rate_of(one.what, prepared_.demand, seconds / static_cast<double>(launches));
    state.counters["error"] = error;
    const bool unplaced =
        one.owner.device.type == DeviceType::gpu && one.owner.runs_on != RunsOn::device;
    state.SetLabel(
        printable(prepared_.schedule.empty() ? prepared_.kernel_rev : prepared_.schedule) +
        (unplaced ? " (may run on the CPU)" : ""));
    return seconds;
  }

  // A limit of the user's, or a signal from outside, is no fault of the device.
  Outcome outcome_of(const Failure& failure) const {
    return is_obstructed(failure.outcome(), {failure.what(), failure.code()}, run_.machine.host)
               ? Outcome::limited
               : failure.outcome();
  }

  void fail(Benchmark& one, const Failure& failure) {
    worker_.reset();
    last_ = nullptr;
    const Outcome outcome = outcome_of(failure);
    one.failure = Failure(outcome, printable(own_cleaner()(failure.what())));
    faulty_ = faulty_ || is_fault(outcome);
    doubtful_ = doubtful_ || is_blocked(outcome);
    // The next test of the device shows whether everything hangs now.
    if (outcome == Outcome::timeout) one.owner.test.reset();
  }

  const MeasureOptions& options_;
  const Run& run_;
  std::optional<WorkerClient> worker_;
  const Benchmark* last_ = nullptr;
  int64_t last_launches_ = 0;
  Preparation prepared_;
  Pace pace_{};
  bool faulty_ = false;
  bool doubtful_ = false;
};

}  // namespace flopcheck
