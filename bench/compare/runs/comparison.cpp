#include "bench/compare/runs/comparison.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>
#include <map>

namespace flopcheck {
namespace {}  // namespace

std::string tally_text(const Comparison& comparison) {
  std::map<Change, size_t> counts;
  for (const SeriesChange& series : comparison.series) ++counts[series.change];
  Strings parts;
  for (const auto& [change, count] : counts) {
    parts.push_back(std::to_string(count) + " " + name_of(change));
  }
  return parts.empty() ? "no results" : join(parts, ", ");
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
