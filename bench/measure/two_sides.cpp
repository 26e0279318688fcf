// The part of DeviceMeter that measures the two sides of `try` together.
#include "bench/measure/device_meter.hpp"

#include "bench/os/clock.hpp"

namespace flopcheck {
namespace {

// Sharing a device with the other side of a `try` explains none of these.
constexpr std::array faults_not_from_sharing = {Outcome::crashed, Outcome::timeout,
                                                Outcome::wrong_result};

}  // namespace

void DeviceMeter::run_round_beside(DeviceMeter& as_is, const RoundPlan& plan) {
  const double start_s = now_s();
  for (DeviceMeter* side : {&as_is, this}) {
    if (!side->test_) side->start_round(plan);
    side->close_worker();
  }
  std::vector<const Result*> paired;
  for (Result& result : device_.results) {
    const auto old = std::ranges::find_if(as_is.device_.results, [&](const Result& other) {
      return other.what == result.what && other.implementation == result.implementation;
    });
    if (old == as_is.device_.results.end() || result.implementation == plugin_check ||
        contains(unpairable_, &result))
      continue;
    const bool old_is_admitted = as_is.admit(*old, plan);
    // What one side is fast enough for, the other must attempt.
    result.required = result.required || old_is_admitted;
    if (old_is_admitted && admit(result, plan)) measure_beside(result, as_is, *old, plan);
    // A round alone would replace the rounds that the two have together.
    if (is_live(result) && is_live(*old) && !result.rounds.empty() &&
        !contains(unpairable_, &result))
      append(paired, {&result, &*old});
  }
  close_worker();
  for (DeviceMeter* side : {&as_is, this}) {
    for (Result& result : side->device_.results) {
      if (!contains(paired, &result) && side->admit(result, plan))
        side->measure_alone(result, plan);
    }
    side->finish_round(start_s, plan);
  }
}

// Nothing if the case could not be prepared. The row is still live if the other side may be why.
std::optional<ReadyCase> DeviceMeter::prepare_beside(Result& result, DeviceMeter& other) {
  try {
    std::optional<Paused> paused;
    if (other.worker_) paused.emplace(other.worker_->process());
    open_worker(result);
    return prepare(result);
  } catch (const Failure& failure) {
    if (contains(faults_not_from_sharing, failure.outcome())) record_failure(result, failure);
  } catch (const std::exception&) {  // The error will recur when the row is measured alone.
  }
  return std::nullopt;
}

void DeviceMeter::measure_beside(Result& result, DeviceMeter& as_is, Result& old,
                                 const RoundPlan& plan) {
  plan.announce(device_label(device_.device) + "  " + case_text(result.what));
  const auto prepare_side = [&](bool is_old) {
    return is_old ? as_is.prepare_beside(old, *this) : prepare_beside(result, as_is);
  };
  const bool old_first = plan.index % 2 == 0;
  const std::optional<ReadyCase> first = prepare_side(old_first);
  const std::optional<ReadyCase> second = first ? prepare_side(!old_first) : std::nullopt;
  if (!first || !second) {
    if (!is_live(old) || !is_live(result)) return;
    // A card may allow one process, or have memory for one.
    unpairable_.push_back(&result);
    as_is.close_worker();
    return close_worker();
  }
  const ReadyCase& old_case = old_first ? *first : *second;
  const ReadyCase& new_case = old_first ? *second : *first;
  if (const auto failed =
          measure_pair(old_case, new_case, target_.as_is_reference, slices_for(result))) {
    return failed->row == &old ? as_is.record_failure(old, failed->failure)
                               : record_failure(result, failed->failure);
  }
  as_is.attempt(old, [&] { as_is.after_round(old_case, plan); });
  attempt(result, [&] { after_round(new_case, plan); });
}

}  // namespace flopcheck
