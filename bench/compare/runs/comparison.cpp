#include "bench/compare/runs/comparison.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>
#include <map>

namespace flopcheck {
namespace {

// These are expected to be inconclusive, and hide nothing that the other series would not show.
bool hides_loss(const SeriesChange& series) {
  return series.change == Change::inconclusive && !is_probe_like(series.reason) &&
         !contains(std::array{Reason::native, Reason::check, Reason::library_changed},
                   series.reason);
}

// By the intervals of whole devices. Nothing if a device has none and needs one.
std::optional<double> largest_possible_loss(const Comparison& comparison) {
  const auto& series = comparison.series;
  const auto is_unbounded = [&](const SeriesChange& one) {
    if (one.reason == Reason::native && one.ratio &&
        one.ratio->value < 1 - 2 * comparison.threshold)
      return true;
    return comparison.device_ratios.empty()
               ? one.change == Change::inconclusive
               : hides_loss(one) && !comparison.device_ratios.contains(one.device_id);
  };
  if (std::ranges::any_of(series, is_unbounded)) return std::nullopt;
  if (std::ranges::none_of(series, hides_loss)) return 0;
  double loss = 0;
  for (const auto& entry : comparison.device_ratios) {
    if (const auto interval = entry.second.interval) loss = std::max(loss, 1 - interval->low);
  }
  return loss;
}

}  // namespace

std::string tally_text(const Comparison& comparison) {
  std::map<Change, size_t> counts;
  for (const SeriesChange& series : comparison.series) ++counts[series.change];
  Strings parts;
  for (const auto& [change, count] : counts) {
    parts.push_back(std::to_string(count) + " " + name_of(change));
  }
  return parts.empty() ? "no results" : join(parts, ", ");
}

std::string healthy_summary(const Comparison& comparison) {
  const auto loss = largest_possible_loss(comparison);
  return !loss       ? "no large slowdown found"
         : *loss > 0 ? fmt::format("no device lost over {:.0f}%", std::ceil(100 * *loss))
                     : "no slowdown found";
}

std::string reason_text(const SeriesChange& series) {
  switch (series.reason) {
    case Reason::none:
      return "";
    case Reason::device_absent:
      return "the device is not in this run";
    case Reason::case_absent:
      return "the case is not in this run";
    case Reason::library_gone:
      return series.implementation + " is no longer installed";
    case Reason::moved_to_host:
      return "it now runs on the CPU";
    case Reason::unsupported:
    case Reason::not_ok:
      return series.detail;
    case Reason::check:
      return "a check is timed only once";
    case Reason::unit_changed:
      return "the unit changed";
    case Reason::kernels_changed:
      return "flopcheck's kernels changed";
    case Reason::library_changed:
      return "another version of the library, at a similar speed";
    case Reason::with_other_gpus:
      return "it was measured beside other GPUs, and the baseline alone; use --serial";
    case Reason::fell:
      return "its speed fell during the run";
    case Reason::disturbed:
      return "another program was using the CPUs";
    case Reason::reference_changed:
      return "the two runs do not have the same CPU reference";
    case Reason::native:
      return "the CPU's own speed drifts, so only a large change counts";
    case Reason::single_round:
      return "one round can show only a large change";
    case Reason::probe:
      return "a probe or a check varies too much to show so small a change";
    case Reason::launch_bound:
      return "so short a case times mostly its launch, and can show only a large change";
    case Reason::noisy:
      return "the rounds vary too much to tell";
  }
  return "";
}

}  // namespace flopcheck
