// docs/methodology.md describes this method, and gives its measured error rates.
#include "bench/compare/runs/speed_change.hpp"

#include <cmath>

#include "bench/judge/speed/speed.hpp"

namespace flopcheck {
namespace {

// For all the series, devices and looks of one comparison together.
constexpr double false_alarms = 0.01;
// A series below this ratio is suspect, however noisy it is.
constexpr double doubtful_ratio = 0.75;

// Shorter GPU launches also measure the host, whose stalls one round cannot reveal.
constexpr double short_launch_s = 1e-4;

// Each end of a 95% interval.
constexpr double interval_tail = 0.025;

struct Bounds {
  double matters;  // The threshold.
  double tail;     // One test's part of the false alarms.
};

Estimate ratio_of(const Shift& shift) {
  const double half = margin_of(shift, interval_tail);
  return {std::exp(shift.value),
          Interval{std::exp(shift.value - half), std::exp(shift.value + half)}};
}

Change change_of(const Shift& shift, const Bounds& bounds) {
  const double size = std::abs(shift.value);
  if (size <= bounds.matters)
    return size + margin_of(shift, interval_tail) < 2 * bounds.matters ? Change::same
                                                                       : Change::inconclusive;
  if (size <= margin_of(shift, bounds.tail)) return Change::inconclusive;
  return shift.value < 0 ? Change::slower : Change::faster;
}

// The mean of the series, weighted by their precision. The noise of their rounds averages out, and
// that of whole runs does not.
Shift device_shift(const std::vector<const SeriesShift*>& all) {
  const auto weight_of = [](const Shift& shift) {
    return 1 / (shift.before.value + shift.after.value +
                std::max(shift.between_runs, run_noise * run_noise));
  };
  double total = 0;
  for (const SeriesShift* one : all) total += weight_of(one->shift);
  Shift device;
  for (const SeriesShift* one : all) {
    const Shift& shift = one->shift;
    const double share = weight_of(shift) / total;
    device = {device.value + share * shift.value, device.before + share * share * shift.before,
              device.after + share * share * shift.after,
              device.between_runs + share * shift.between_runs};
  }
  return device;
}

DeviceRatio device_ratio(const Shift& device, const std::vector<const SeriesShift*>& all,
                         const Bounds& bounds) {
  // One series that has gained much must not hide a loss in most of the others.
  Numbers values;
  values.reserve(all.size());
  for (const SeriesShift* one : all) values.push_back(one->shift.value);
  const bool cleared = std::min(device.value, median(values)) >= -bounds.matters &&
                       device.value - margin_of(device, interval_tail) > -2 * bounds.matters;
  return {ratio_of(device), cleared,
          1 - std::exp(-margin_of(device, bounds.tail) - margin_of(device, 2 * interval_tail))};
}

void judge_finely(const SeriesShift& one, Change of_device, bool cleared, const Bounds& bounds) {
  const Shift& shift = one.shift;
  SeriesChange& series = *one.pair->series;
  series.change = change_of(shift, bounds);
  if ((of_device == Change::slower && shift.value < -bounds.matters) ||
      (of_device == Change::faster && shift.value > bounds.matters))
    series.change = of_device;
  if (series.change == Change::inconclusive) {
    series.reason = Reason::noisy;
    series.suspect = shift.value + margin_of(shift, interval_tail) < -2 * bounds.matters ||
                     shift.value < std::log(doubtful_ratio);
  }
  // No number of rounds makes up for a noisy baseline.
  const bool can_tell = change_of({shift.value, shift.before, {}, shift.between_runs}, bounds) !=
                        Change::inconclusive;
  series.open = of_device != Change::slower &&
                (series.change == Change::slower
                     ? !one.pair->after->confirmed
                     : !cleared || series.suspect ||
                           (series.change == Change::inconclusive && (can_tell || one.paired)));
}

// A GPU's probe, copy or check measures a single limit, so it is judged by its own interval and is
// left out of the device's ratio.
void judge_alone(const SeriesShift& one, const Bounds& bounds) {
  const Shift& shift = one.shift;
  const Result& after = *one.pair->after;
  SeriesChange& series = *one.pair->series;
  series.change = change_of(shift, bounds);
  if (series.change == Change::inconclusive) {
    series.reason = Reason::probe;
    series.suspect = shift.value + margin_of(shift, interval_tail) < -2 * bounds.matters ||
                     (shift.value < std::log(doubtful_ratio) && after.unit != Unit::microseconds);
  }
  series.open = (series.change == Change::slower && !after.confirmed) || series.suspect;
}

// A GPU is steady enough for one round to show a loss, though not to rule one out. `usual` is the
// median shift of its series.
void judge_single_round(const SeriesShift& one, double usual, const Bounds& bounds) {
  const Shift& shift = one.shift;
  const Result& after = *one.pair->after;
  SeriesChange& series = *one.pair->series;
  const double seconds = after.preparation.demand.operations / one.before * 1e-9;
  const bool is_short = seconds > 0 && seconds < short_launch_s && !is_probe(after.what);
  const bool follows = follows_host(after);
  const bool beyond_noise = std::abs(shift.value) > 2 * bounds.matters &&
                            std::abs(shift.value) > margin_of(shift, bounds.tail);
  if (is_short || follows
          ? std::abs(shift.value) - margin_of(shift, interval_tail) > -std::log(gross_ratio)
          : beyond_noise) {
    series.change = shift.value < 0 ? Change::slower : Change::faster;
  } else {
    series.reason = Reason::single_round;
    const double least = after.unit == Unit::microseconds ? std::log(gross_ratio)
                         : is_short || follows            ? std::log(doubtful_ratio)
                                                          : -2 * bounds.matters;
    series.suspect =
        shift.value < least || (!follows && std::max(usual, shift.value) < -bounds.matters);
  }
  series.open =
      ((series.change == Change::slower || series.suspect) && !after.confirmed) || one.paired;
}

double usual_shift(const std::vector<SeriesShift>& shifts) {
  Numbers values;
  for (const SeriesShift& one : shifts) {
    if (!follows_host(*one.pair->after)) values.push_back(one.shift.value);
  }
  return values.size() < 2 ? 0 : median(values);
}

// The lowest ratio on the CPU that other programs can explain. Under `nice` they take nearly all
// CPU time. A probe records no CPU share, so the shares of the device's cases are used.
double ratio_beside_others(const DeviceRun& device, const std::vector<SpeedPair>& pairs) {
  double ratio = disturbed_gross_ratio;
  for (const SpeedPair& pair : pairs)
    ratio = std::min(ratio, gross_ratio * speed_of(device, *pair.after).cpu_share);
  return ratio;
}

void judge_grossly(const SeriesShift& one, const DeviceRun& device, bool host_is_busy,
                   double disturbed_ratio, const Bounds& bounds) {
  const Result& after = *one.pair->after;
  const Reason why = one.only_gross;
  const bool disturbed =
      why == Reason::disturbed || (is_probe_like(why) && host_is_busy && !one.paired);
  const double limit = -std::log(disturbed ? disturbed_ratio : gross_ratio);
  const double value = one.shift.value;
  SeriesChange& series = *one.pair->series;
  // Beside a single round, the other side's noise still counts.
  if (std::abs(value) - margin_of(one.shift, interval_tail) > limit) {
    series.change = value < 0 ? Change::slower : Change::faster;
  } else if ((why == Reason::native || is_probe_like(why)) && one.has_interval &&
             change_of(one.shift, bounds) == Change::same) {
    series.change = Change::same;
  } else {
    series.reason = why;
    series.suspect = value < std::log(doubtful_ratio) && !is_probe_like(why) &&
                     !(is_native(device, after) && !one.by_reference);
  }
  series.open = ((series.change == Change::slower || series.suspect) && !after.confirmed) ||
                (why == Reason::single_round && one.paired) ||
                (why == Reason::disturbed && one.needs_quiet_rounds && !is_native(device, after));
}

void take_figures(const SeriesShift& one) {
  SeriesChange& series = *one.pair->series;
  series.ratio = one.has_interval ? ratio_of(one.shift) : Estimate{std::exp(one.shift.value)};
  series.compared_before = one.before;
  series.compared_after = one.after;
  if (one.by_reference) series.reference_ratio = one.after / one.before / std::exp(one.shift.value);
}

}  // namespace

std::optional<DeviceRatio> judge_speeds(const DeviceRun& device,
                                        const std::vector<SpeedPair>& pairs,
                                        const SpeedTest& test) {
  const Bounds bounds{-std::log(1 - test.threshold),
                      false_alarms / max_looks / static_cast<double>(test.tests)};
  const std::vector<SeriesShift> shifts = shifts_of(device, pairs, test);
  // A probe has no reference, so the other series and the host must say how the machine was.
  const bool host_is_busy =
      computes_on_cpu(device) &&
      (std::abs(std::log(test.host_ratio.value_or(1))) > -std::log(doubtful_ratio) ||
       contains(shifts, Reason::disturbed, &SeriesShift::only_gross));
  const double disturbed_ratio = ratio_beside_others(device, pairs);
  const double usual = usual_shift(shifts);
  std::vector<const SeriesShift*> fine;
  for (const SeriesShift& one : shifts) {
    take_figures(one);
    const Result& after = *one.pair->after;
    if (one.only_gross == Reason::single_round && !computes_on_cpu(device)) {
      judge_single_round(one, usual, bounds);
    } else if (one.only_gross == Reason::none && (is_probe(after.what) || follows_host(after))) {
      judge_alone(one, bounds);
    } else if (one.only_gross == Reason::none) {
      fine.push_back(&one);
    } else {
      judge_grossly(one, device, host_is_busy, disturbed_ratio, bounds);
    }
  }
  if (fine.empty()) return std::nullopt;
  const Shift whole = device_shift(fine);
  const DeviceRatio ratio = device_ratio(whole, fine, bounds);
  for (const SeriesShift* one : fine)
    judge_finely(*one, change_of(whole, bounds), ratio.cleared, bounds);
  return ratio;
}

}  // namespace flopcheck
