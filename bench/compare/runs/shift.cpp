#include "bench/compare/runs/speed_change.hpp"

#include <cmath>

#include "bench/judge/speed/speed.hpp"

namespace flopcheck {
namespace {

// The fixed control follows a case less closely than the same case does. Files of release 0.1.0
// have that one GEMM as the reference of every case, and compare with each other at this noise.
constexpr double fixed_control_noise = 0.025;
// A GPU's copies go through the host's memory, and may start on another NUMA node in each run: a
// healthy twin's upload was recorded at 0.71. Its launches and its compiler run on the host's CPUs.
constexpr double host_copy_noise = 0.07;
constexpr double host_latency_noise = 0.15;
// One round of a GPU is taken to err by this much, which is two of its clock steps and a little
// more.
constexpr double single_gpu_round_noise = 0.025;
// Fewer runs cannot show how much runs differ.
constexpr size_t runs_for_spread = 3;
// A case that is shorter than this many empty launches shares the noise of a launch.
constexpr double short_case_launches = 10;

// One run, or several of a baseline.
struct Side {
  double level = 0;
  double value = 0;
  Variance variance;
  size_t runs = 0;
  double spread = 0;  // Between the runs, if there are enough.
  bool disturbed = false;
  bool single_round = false;
};

Side side_of(const std::vector<const Result*>& results, bool by_reference) {
  std::vector<Speed> speeds;
  speeds.reserve(results.size());
  for (const Result* result : results) speeds.push_back(speed_of(*result, by_reference));
  prefer(speeds, [](const Speed& speed) { return !speed.disturbed; });
  prefer(speeds, [](const Speed& speed) { return speed.rounds > 1; });
  Numbers levels, values;
  Variance sum;
  for (const Speed& speed : speeds) {
    levels.push_back(speed.level);
    values.push_back(std::log(speed.value));
    sum = sum + speed.variance;
  }
  return {median(levels),
          std::exp(median(values)),
          std::pow(speeds.size(), -2) * sum,
          speeds.size(),
          speeds.size() < runs_for_spread ? 0 : standard_deviation(levels),
          speeds.front().disturbed,
          speeds.front().rounds < 2};
}

// Several baselines show that the raw speed of our own kernels can be trusted on this machine.
bool is_steady(const DeviceRun& device, const std::vector<SpeedPair>& pairs) {
  Numbers spreads;
  for (const SpeedPair& pair : pairs) {
    if (!is_native(device, *pair.after) || is_probe(pair.after->what) ||
        pair.before.size() < runs_for_spread)
      continue;
    const Side side = side_of(pair.before, false);
    if (side.runs >= runs_for_spread) spreads.push_back(side.spread);
  }
  return !spreads.empty() && median(spreads) <= run_noise;
}

// The wake-up time of a driver's threads differs between processes, and the reference, which
// launches nothing, does not follow it. The baseline's launch time is used, so that a launch that
// has become slow cannot excuse a loss.
bool is_launch_bound(const SeriesShift& one, const std::vector<SpeedPair>& pairs) {
  const auto probe = std::ranges::find_if(
      pairs, [](const SpeedPair& pair) { return pair.after->what.workload == "launch"; });
  const double operations = one.pair->after->preparation.demand.operations;
  return probe != pairs.end() && one.by_reference && operations > 0 &&
         operations / one.before * 1e-3 < short_case_launches * side_of(probe->before, false).value;
}

double noise_between_runs(const Result& of_gpu) {
  if (of_gpu.unit == Unit::microseconds) return host_latency_noise;
  return follows_host(of_gpu) ? host_copy_noise : run_noise;
}

SeriesShift paired_shift(const SpeedPair& pair) {
  const Speed speed = speed_of(*pair.after, true);
  const double sign = pair.after->unit == Unit::microseconds ? -1 : 1;
  return {.pair = &pair,
          .shift = {.value = speed.level, .after = speed.variance},
          .before = speed.value / std::exp(sign * speed.level),
          .after = speed.value,
          .paired = true,
          .has_interval = speed.rounds > 1};
}

// `if_raw` is the reason, if any, why rates without a reference show only large changes.
SeriesShift unpaired_shift(const SpeedPair& pair, bool on_host, Reason if_raw) {
  const Result& after = *pair.after;
  const auto shares_reference = [&](const Result* old) {
    return on_host && has_reference(after) && has_reference(*old) &&
           old->reference == after.reference && !after.reference.is_other_side();
  };
  std::vector<const Result*> before = pair.before;
  prefer(before, shares_reference);
  const bool by_reference = shares_reference(before.front());
  const Side old = side_of(before, by_reference);
  const Side now = side_of({&after}, by_reference);
  const double least = by_reference && after.reference.is_fixed_control() ? fixed_control_noise
                       : on_host                                          ? run_noise
                                 : noise_between_runs(after);
  const double between =
      std::pow(std::max(least, old.spread), 2) * (1 + 1 / static_cast<double>(old.runs));
  const auto variance_of = [&](const Side& side) {
    return side.single_round && !on_host ? Variance{std::pow(single_gpu_round_noise, 2)}
                                         : side.variance;
  };
  return {.pair = &pair,
          .shift = {now.level - old.level, variance_of(old), variance_of(now), between},
          .before = old.value,
          .after = now.value,
          .by_reference = by_reference,
          .has_interval = !old.single_round && !now.single_round,
          .only_gross = on_host && (old.disturbed || now.disturbed) ? Reason::disturbed
                        : by_reference                              ? Reason::none
                                                                    : if_raw,
          .needs_quiet_rounds = now.disturbed && !old.disturbed};
}

}  // namespace

double margin_of(const Shift& shift, double tail) {
  // The margins are combined, not the variances. Otherwise the known variance between runs would
  // add degrees of freedom to a few rounds that agree by chance.
  return std::hypot(margin_of(shift.before + shift.after, tail),
                    margin_of(Variance{shift.between_runs}, tail));
}

std::vector<SeriesShift> shifts_of(const DeviceRun& device, const std::vector<SpeedPair>& pairs,
                                   const SpeedTest& test) {
  const bool on_host = computes_on_cpu(device);
  const Reason for_native = is_steady(device, pairs) ? Reason::none : Reason::native;
  std::vector<SeriesShift> shifts;
  shifts.reserve(pairs.size());
  for (const SpeedPair& pair : pairs) {
    const Result& after = *pair.after;
    const Reason if_raw = !on_host || !test.knows_references ? Reason::none
                          : is_native(device, after)         ? for_native
                                                             : Reason::reference_changed;
    const bool paired = has_reference(after) && after.reference == test.other_side;
    SeriesShift& one =
        shifts.emplace_back(paired ? paired_shift(pair) : unpaired_shift(pair, on_host, if_raw));
    if (on_host && is_probe(after.what)) {
      one.only_gross = Reason::probe;
    } else if (one.only_gross == Reason::none && !one.has_interval) {
      one.only_gross = Reason::single_round;
    } else if (one.only_gross == Reason::none && is_launch_bound(one, pairs)) {
      one.only_gross = Reason::launch_bound;
    }
  }
  return shifts;
}

}  // namespace flopcheck
