#include "bench/measure/device_meter.hpp"

#include <fmt/format.h>

#include "bench/os/clock.hpp"
#include "bench/os/host.hpp"
#include "bench/workloads/workload.hpp"

namespace flopcheck {
namespace {

// One crash may belong to one kernel. After three, the remaining cases would tell nothing new.
constexpr int max_crashes = 3;

// A prediction can be off several times over, and a launch must never be mistaken for a hang.
constexpr double max_launch_share_of_timeout = 0.1;
// A launch may take twice as long as predicted, and still not get the GPU reset.
constexpr double max_launch_share_of_watchdog = 0.4;

// A verdict rests on the best slice of a probe, so one stall must not slow them all.
constexpr int min_probe_slices = 3;

bool has_short_slices(const DeviceRun& device, const Result& result) {
  return computes_on_cpu(device) && !is_probe(result.what);
}

// The row's library does other workloads and not this one, as cuBLAS has no LSTM cell.
bool is_not_its_workload(const Result& row, const DeviceRun& device) {
  Strings workloads;
  for (const Result& other : device.results) {
    if (other.implementation == row.implementation && other.outcome != Outcome::unsupported &&
        other.outcome != Outcome::too_slow)
      workloads.push_back(other.what.workload);
  }
  return row.implementation != plugin_check && !workloads.empty() &&
         !contains(workloads, row.what.workload) && row.outcome == Outcome::unsupported;
}

// A fault fails the row. If the device has only become busy or full, the row keeps its rounds.
void fail_unless_measured(Result& result, const Failure& failure) {
  if (is_fault(failure.outcome()) || result.rounds.empty()) set_failure(result, failure);
}

}  // namespace

DeviceMeter::DeviceMeter(const Target& target, const MeasureOptions& options)
    : target_(target), options_(options) {
  device_.device = target.device;
  std::vector<Result>& rows = device_.results;
  for (const std::string& implementation : target.implementations) {
    for (const SuiteCase& entry : options.suite.cases) rows.push_back({entry.what, implementation});
  }
  const bool drivable = target.device.unsupported.empty();
  for (const std::string& name : options.suite.runs_checks&& drivable ? target.checks : Strings()) {
    rows.push_back(
        {.what = {name, {}, Precision::none}, .implementation = plugin_check, .optional = true});
  }
  for (const std::string& library : drivable ? target.standard_libraries : Strings()) {
    for (const Case& what : options.suite.library_cases) {
      rows.push_back({.what = what, .implementation = library, .optional = true});
    }
  }
  for (const auto& [what, implementation] : target.required) {
    if (find_result(device_, what, implementation) == nullptr)
      rows.push_back({what, implementation});
  }
  for (Result& row : rows) {
    row.required = contains(target.required, std::pair(row.what, row.implementation));
    if (drivable) continue;
    row.outcome = Outcome::unsupported;
    row.detail = target.device.unsupported;
  }
}

void DeviceMeter::choose(std::vector<RowPlace> rows, bool confirming) {
  chosen_ = std::move(rows);
  confirming_ = confirming;
}

bool DeviceMeter::is_due(const Result& result, int round) const {
  if (!is_live(result)) return false;
  if (!chosen_ && !computes_on_cpu(device_)) return true;
  if (result.implementation == plugin_check && computes_on_cpu(device_))
    return result.rounds.empty();
  if (!chosen_) return !is_probe(result.what) || round < options_.suite.max_probe_rounds;
  return std::ranges::any_of(*chosen_, [&](const RowPlace& row) {
    return row.what == result.what && row.implementation == result.implementation;
  });
}

size_t DeviceMeter::due_cases(int round) const {
  return std::ranges::count_if(device_.results,
                               [&](const Result& result) { return is_due(result, round); });
}

void DeviceMeter::start_round(const RoundPlan& plan) {
  if (due_cases(plan.index) == 0 || now_s() >= plan.end_s) return;
  // A GPU needs the host's speed only for its fallback test.
  if (plan.pass == nullptr && (computes_on_cpu(device_) || plan.reference.record().rates.empty()))
    plan.reference.start_round();
  if (!test_) test_for_fallback(plan);
}

void DeviceMeter::finish_round(double start_s, const RoundPlan& plan) {
  close_worker();
  (plan.index < options_.suite.rounds ? device_.first_rounds_s : device_.more_rounds_s) +=
      now_s() - start_s;
}

void DeviceMeter::run_round(const RoundPlan& plan, Rows rows) {
  const double start_s = now_s();
  start_round(plan);
  for (Result& result : device_.results) {
    const bool exclusive = computes_on_cpu(device_) || result.what.workload == peer_check_name;
    if (rows != (exclusive ? Rows::concurrent : Rows::exclusive) && admit(result, plan))
      measure_alone(result, plan);
  }
  finish_round(start_s, plan);
}

// Whether to measure the row now. May mark it as too slow.
bool DeviceMeter::admit(Result& result, const RoundPlan& plan) {
  if (!is_due(result, plan.index)) return false;
  if (test_ && result.rounds.empty() && result.implementation == portable)
    check_precision(result, plan);
  if (!is_live(result)) return false;
  const bool is_check = result.implementation == plugin_check;
  const double launch_s = test_ && !is_check ? predict_launch_s(*test_, result.what) : 0;
  if (result.rounds.empty() && skip_if_too_slow(result, launch_s)) return false;
  const double cost_s = 2 * (launch_s + options_.suite.slices * usual_slice_s);
  // The smallest case may exceed the device's share of the budget: it shows that the device works.
  const bool essential =
      test_ && result.rounds.empty() && !result.optional && result.what == smallest_case();
  if (test_ && (now_s() + cost_s <= plan.end_s || essential)) return true;
  ran_out_of_time_ = ran_out_of_time_ || plan.index < options_.suite.rounds;
  return false;
}

void DeviceMeter::attempt(Result& result, const std::function<void()>& step) {
  try {
    step();
  } catch (const Failure& failure) {
    record_failure(result, failure);
  } catch (const std::exception& error) {
    record_failure(result, unusable_answer(error));
  }
}

void DeviceMeter::measure_alone(Result& result, const RoundPlan& plan) {
  const bool is_check = result.implementation == plugin_check;
  // Other GPUs' work would share the bus or the CPUs that such a row measures.
  plan.enter(follows_host(result) ? Gate::Way::alone : Gate::Way::together);
  plan.announce(device_label(device_.device) + "  " + case_text(result.what));
  result.confirmed = result.confirmed || (is_check && confirming_);
  if (result.what.workload == peer_check_name && plan.peer_copies.has(target_, plan.index))
    return plan.peer_copies.add_round(target_, device_.timer, result);
  if (!ensure_worker(result, plan.index)) return;
  attempt(result, [&] {
    if (is_check) return run_check(result, plan);
    const ReadyCase ready = prepare(result);
    result.together = result.together || (plan.pass != nullptr && !follows_host(result));
    measure_round(ready, computes_on_cpu(device_) ? &plan.reference : nullptr, slices_for(result));
    after_round(ready, plan);
  });
  if (result.what.workload == peer_check_name &&
      (result.outcome == Outcome::timeout || result.outcome == Outcome::crashed)) {
    result.detail += "; this check uses all the GPUs, so any of them may be the cause";
    plan.peer_copies.give_up(target_);
  }
}

void DeviceMeter::open_worker(const Result& row) {
  const std::pair kind(row.implementation == plugin_check ? portable : row.implementation,
                       is_own_16_bit(row));
  if (worker_ && worker_->process().alive() && worker_kind_ == kind) return;
  close_worker();
  worker_kind_ = kind;
  WorkerOptions options = options_.worker;
  options.variables = target_.variables;
  worker_.emplace(options).open(device_.device, programs_, is_own_16_bit(row));
  if (options_.lists_libraries && device_.loaded_files.empty())
    device_.loaded_files = worker_->loaded_libraries();
}

// A device that cannot be opened is given up. If only its 16-bit worker cannot, those rows are.
bool DeviceMeter::ensure_worker(const Result& row, int round) {
  const auto fail_all = [&](const Failure& failure) {
    for (Result& result : device_.results) {
      if (is_due(result, round) && (is_own_16_bit(result) || !is_own_16_bit(row)))
        fail_unless_measured(result, failure);
    }
    close_worker();
  };
  try {
    open_worker(row);
    return true;
  } catch (const Failure& failure) {
    fail_all(failure);
  } catch (const UsageError& error) {  // No process could be started. What we have must survive.
    fail_all({Outcome::unsupported, error.what()});
  }
  return false;
}

void DeviceMeter::close_worker() {
  if (!worker_) return;
  const Output& output = worker_->process().output();
  if (!(output.out + output.err).empty()) device_.driver_output = trim(output.out + output.err);
  worker_.reset();
}

void DeviceMeter::test_for_fallback(const RoundPlan& plan) {
  plan.enter(Gate::Way::together);
  plan.announce(device_label(device_.device) + "  fallback test");
  test_.emplace();
  if (ensure_worker({smallest_case(), portable}, plan.index))
    test_ = run_fallback_test(*worker_, plan.reference, device_, options_.suite, plan.pass);
  if (const auto& failure = test_->failure) {
    if (failure->outcome == Outcome::timeout || failure->outcome == Outcome::printed)
      give_up(*failure);
    if (is_fault(failure->outcome)) close_worker();
  }
  // Sizes for a data-centre GPU stay only where one may be at work.
  if (device_.runs_on == RunsOn::device ||
      (device_.runs_on == RunsOn::unknown && device_.device.type != DeviceType::cpu)) {
    add_probes();
    return add_matrix_rows(true);
  }
  std::erase_if(device_.results, [&](const Result& result) {
    return !result.required && result.implementation != plugin_check &&
           std::ranges::find(options_.suite.cases, result.what, &SuiteCase::what)->off_host_only;
  });
  add_matrix_rows(false);
}

void DeviceMeter::add_probes() {
  const Result* first = find_result(device_, smallest_case(), portable);
  if (!options_.suite.fits_probes || test_->gflops == 0 || first == nullptr || !is_live(*first))
    return;
  std::vector<Result>& rows = device_.results;
  for (const Case& what : fitting_probes(*test_, device_.device)) {
    if (find_result(device_, what, portable) == nullptr)
      rows.insert(std::ranges::find(rows, plugin_check, &Result::implementation), {what, portable});
  }
}

bool DeviceMeter::reads_telemetry_of(const Result& result) const {
  if (options_.suite.reads_every_case) return load_of(result.what) > 0;
  return !is_16_bit(result.what.precision) &&
         std::ranges::none_of(device_.results, [&](const Result& other) {
           return is_live(other) && !is_16_bit(other.what.precision) &&
                  load_of(other.what) > load_of(result.what) &&
                  predict_launch_s(*test_, other.what) <= options_.suite.max_launch_s;
         });
}

bool DeviceMeter::skip_if_too_slow(Result& result, double launch_s) {
  const double limit_s = longest_launch_s(device_, options_, result.required);
  if (launch_s <= limit_s || result.what == smallest_case()) return false;
  // A case that could never fit says so, whatever its speed.
  try {
    if (const auto plan = workload_of(result.what).library_plan)
      check_fit(plan(result.what, device_.device), device_.device, free_memory_bytes());
  } catch (const Failure& failure) {
    record_failure(result, failure);
    return true;
  }
  result.outcome = Outcome::too_slow;
  // A 16-bit case is taken to be no faster than in f32, which is safe and no prediction.
  if (!is_probe(result.what) && !is_16_bit(result.what.precision))
    result.predicted_rate = operation_count(result.what) / launch_s * 1e-9;
  result.detail = fmt::format("one launch would take about {} s and the limit is {:g} s",
                              number_text(launch_s), limit_s);
  return true;
}

ReadyCase DeviceMeter::prepare(Result& result) {
  result.preparation = worker_->prepare(result.what, result.implementation);
  const double expected_s = predict_launch_s(*test_, result.what);
  if (device_.runs_on == RunsOn::device) {
    const auto launch = [this](uint32_t repeats) { return worker_->warm_up(repeats); };
    const Suite& suite = options_.suite;
    const double slice_s =
        is_16_bit(result.what.precision) ? suite.matrix_slice_s : suite.gpu_slice_s;
    return {*worker_, warm_up_gpu(launch, expected_s, slice_s), device_, result};
  }
  const double slice_s = has_short_slices(device_, result) ? host_slice_s
                         : computes_on_cpu(device_)        ? short_slice_s
                                                           : usual_slice_s;
  return {*worker_, warm_up(*worker_, expected_s, slice_s), device_, result};
}

int DeviceMeter::slices_for(const Result& result) const {
  const Suite& suite = options_.suite;
  if (has_short_slices(device_, result)) return suite.slices * suite.host_slices_per_slice;
  return is_probe(result.what) && !computes_on_cpu(device_)
             ? std::max(suite.slices, min_probe_slices)
             : suite.slices;
}

void DeviceMeter::after_round(const ReadyCase& ready, const RoundPlan& plan) {
  Result& result = ready.result;
  result.last_round = plan.index;
  result.confirmed = result.confirmed || confirming_;
  if (result.rounds.size() > 1) return;
  if (result.implementation == portable) programs_.merge(worker_->read_programs());
  for (const std::string& path :
       options_.lists_libraries ? worker_->loaded_libraries() : Strings()) {
    // Some drivers load each compiled kernel as a library.
    if (file_name(path).starts_with("lib")) add_once(device_.loaded_files, path);
  }
  if (reads_telemetry_of(result))
    result.telemetry = read_telemetry_under_load(*worker_, ready.pace);
  if (result.what.workload == "memory") worker_->check_for_stuck_bits();
  if (is_probe(result.what)) return;
  plan.enter(Gate::Way::alone);
  result.transfer_s = device_.device.uses_host_memory ? 0 : worker_->time_transfers();
}

void DeviceMeter::run_check(Result& result, const RoundPlan& plan) {
  const CheckResult first = worker_->run_check(result.what.workload);
  result.unit = first.unit;
  if (result.what.workload == peer_check_name) {
    plan.peer_copies.take(target_, plan.index, worker_->read_state());
    if (plan.peer_copies.has(target_, plan.index))
      return plan.peer_copies.add_round(target_, device_.timer, result);
  }
  if (first.value <= 0) throw Failure(Outcome::error, "the check gave a value that is not above 0");
  result.rounds.push_back(first.unit == Unit::microseconds
                              ? time_check(*worker_, result.what.workload, options_.suite.slices)
                              : round_of({first.value}));
}

void DeviceMeter::record_failure(Result& result, const Failure& failure) {
  const Outcome outcome = failure.outcome();
  fail_unless_measured(result, failure);
  if (is_live(result)) return;
  // After an error a driver's state is suspect, and must not fail the next case.
  if (is_fault(outcome) && outcome != Outcome::wrong_result && outcome != Outcome::no_work) {
    close_worker();
  }
  const bool lacks_library = outcome == Outcome::absent && result.implementation != plugin_check;
  if (lacks_library && result.optional) add_once(device_.absent_libraries, result.implementation);
  if (lacks_library || outcome == Outcome::timeout ||
      (outcome == Outcome::crashed && ++crashes_ >= max_crashes)) {
    give_up(result);
  }
}

// Each further hang would cost a whole timeout.
// A library or a 16-bit kernel that hangs says nothing about the other kinds of row.
void DeviceMeter::give_up(const Result& cause) {
  for (Result& result : device_.results) {
    if (!is_live(result) || (is_own_16_bit(cause) && !is_own_16_bit(result)) ||
        (cause.implementation != portable && result.implementation != cause.implementation)) {
      continue;
    }
    result.outcome = cause.outcome;
    result.failure = cause.failure;
    result.given_up = is_fault(cause.outcome) && result.what != cause.what;
    result.detail = result.given_up ? fmt::format("given up after {}, where {}",
                                                  case_text(cause.what), cause.detail)
                                    : cause.detail;
  }
}

DeviceRun DeviceMeter::so_far(bool interrupted) const {
  DeviceRun device = device_;
  std::vector<Result>& results = device.results;
  const auto unmeasured = [](const Result& result) {
    return is_live(result) && result.rounds.empty();
  };
  if (interrupted) std::erase_if(results, unmeasured);
  std::erase_if(results, [&](const Result& result) {
    return result.optional &&
           (result.outcome == Outcome::absent || is_not_its_workload(result, device_));
  });
  for (Result& result : results) {
    if (!unmeasured(result)) continue;
    result.outcome = Outcome::too_slow;
    result.detail = "--budget left no time for it";
  }

  // A fault that only the fallback test met must not be lost.
  if (test_ && test_->failure && is_fault(test_->failure->outcome) && !has_fault(device)) {
    const Result& failure = *test_->failure;
    std::erase_if(results, [&](const Result& result) {
      return result.what == failure.what && result.implementation == portable;
    });
    results.insert(results.begin(), failure);
  }
  return device;
}

double longest_launch_s(const DeviceRun& device, const MeasureOptions& options, bool required) {
  double safe_s = max_launch_share_of_timeout * options.worker.timeout_s;
  // The system's setting comes before what the plugin assumes.
  const double watchdog_s = gpu_watchdog_s().value_or(1e-3 * device.device.watchdog_ms);
  if (watchdog_s > 0 && !computes_on_cpu(device))
    safe_s = std::min(safe_s, max_launch_share_of_watchdog * watchdog_s);
  return required ? safe_s : std::min(options.suite.max_launch_s, safe_s);
}

}  // namespace flopcheck
