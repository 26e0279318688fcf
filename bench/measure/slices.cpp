#include "bench/measure/slices.hpp"

#include "bench/measure/timer_check.hpp"
#include "bench/measure/warm_up.hpp"

namespace flopcheck {
namespace {

// Launches longer than a slice get fewer slices, so that a round's time stays about the same.
int slices_for(const Pace& pace, int slices) {
  return std::min(slices, static_cast<int>(repeats_for(slices * pace.slice_s, pace.launch_s)));
}

// Adds the slice's rate to `rates`.
Sample take_slice(const ReadyCase& ready, Numbers& rates) {
  Result& result = ready.result;
  Sample sample = ready.worker.measure(ready.pace.repeats);
  if (const auto error = sample.verification.error)
    result.error = std::max(result.error.value_or(0), *error);
  require_right(sample);
  observe(ready.device.timer, sample);
  // On the host a driver's own overhead takes the same CPUs, and its clock may leave that out.
  const double seconds =
      ready.device.runs_on == RunsOn::device ? trusted_seconds(sample) : sample.wall_s;
  rates.push_back(rate_of(result.what, result.preparation.demand, seconds / sample.repeats));
  return sample;
}

// Runs `own` and `other` in the order ABBA, so that a drift favours neither. A row's next round
// starts with the other one.
template <typename Own, typename Other>
void alternate(const ReadyCase& ready, int slices, const Own& own, const Other& other) {
  const int count = slices_for(ready.pace, slices);
  for (int slice = 0; slice < count; ++slice) {
    const bool other_first = (ready.result.rounds.size() + slice) % 2 == 0;
    if (other_first) other();
    own();
    if (!other_first) other();
  }
}

void note_wait(const Sample& sample, Numbers& cpu_shares) {
  if (const auto share = unhindered_share(sample)) cpu_shares.push_back(*share);
}

std::optional<double> mean_share(const Numbers& cpu_shares) {
  return cpu_shares.empty() ? std::nullopt : std::optional(mean(cpu_shares));
}

void add_round(const ReadyCase& ready, Round round, const Reference& reference) {
  Result& result = ready.result;
  if (round.has_reference() && reference != result.reference) {
    result.rounds.clear();  // The earlier rounds had another reference.
    result.reference = reference;
  }
  result.unit = unit_of(result.what);
  result.rounds.push_back(std::move(round));
  ready.device.verified = true;
}

}  // namespace

void measure_round(const ReadyCase& ready, CpuReference* reference, int slices) {
  const bool watches_host = reference != nullptr && !is_probe(ready.result.what);
  const bool native = is_native(ready.device, ready.result);
  std::optional<Reference> beside;
  if (watches_host && !native) {
    const Paused paused(ready.worker.process());
    beside = reference->prepare(ready.result.what, ready.pace.slice_s);
  }
  Numbers rates, reference_rates, cpu_shares;
  const auto note_share = [&](const Sample& sample) {
    if (const auto share = reference->cpu_share_in(sample)) cpu_shares.push_back(*share);
  };
  const auto own = [&] {
    const Sample sample = take_slice(ready, rates);
    if (watches_host && native) note_share(sample);
    if (reference == nullptr && follows_host(ready.result)) note_wait(sample, cpu_shares);
  };
  alternate(ready, slices, own, [&] {
    if (!beside) return;
    const Paused paused(ready.worker.process());
    if (const auto sample = reference->slice()) {
      reference_rates.push_back(reference->rate_in(*sample));
      note_share(*sample);
    }
  });
  add_round(ready, round_of(rates, reference_rates, mean_share(cpu_shares)),
            beside.value_or(Reference()));
}

Round time_check(WorkerClient& worker, const std::string& name, int slices) {
  Numbers times, cpu_shares;
  for (int slice = 0; slice < slices; ++slice) {
    const CheckResult check = worker.run_check(name);
    times.push_back(check.value);
    note_wait(check.call, cpu_shares);
  }
  return round_of(times, {}, mean_share(cpu_shares));
}

std::optional<SideFailure> measure_pair(const ReadyCase& as_is, const ReadyCase& candidate,
                                        const Reference& reference, int slices) {
  Numbers old_rates, new_rates;
  const Result* running = nullptr;
  const auto take = [&](const ReadyCase& side, const ReadyCase& other, Numbers& rates) {
    running = &side.result;
    const Paused paused(other.worker.process());
    take_slice(side, rates);
  };
  try {
    alternate(
        candidate, slices, [&] { take(candidate, as_is, new_rates); },
        [&] { take(as_is, candidate, old_rates); });
  } catch (const Failure& failure) {
    return SideFailure{running, failure};
  }
  add_round(as_is, round_of(old_rates), {});
  add_round(candidate, round_of(new_rates, old_rates), reference);
  return std::nullopt;
}

}  // namespace flopcheck
