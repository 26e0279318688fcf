#include "bench/compare/runs/stages.hpp"

#include <fmt/format.h>

#include "bench/judge/catalog.hpp"

namespace flopcheck {
namespace {

constexpr size_t max_series_named = 4;

// Describes the few of the wanted series that lost the most.
template <typename Wanted>
std::string named(const DeviceChange& change, const Wanted& wanted) {
  std::vector<SeriesChange> all;
  std::ranges::copy_if(change.series, std::back_inserter(all), wanted);
  std::ranges::stable_sort(
      all, {}, [](const SeriesChange& one) { return one.ratio ? one.ratio->value : 0; });
  const size_t count = all.size();
  all.resize(std::min(count, max_series_named));
  Strings names;
  for (const SeriesChange& series : all) {
    const std::string interval = interval_text(series.ratio, "");
    names.push_back(series_name(series.what, series.implementation) +
                    (series.ratio ? fmt::format(" at {:.2f}x", series.ratio->value) : "") +
                    (interval.empty() ? "" : " (" + interval + ")") +
                    (series.reason == Reason::none ? "" : ": " + reason_text(series)));
  }
  if (count > names.size()) names.push_back(fmt::format("and {} more", count - names.size()));
  return join(names, "; ");
}

// The run's own finding names the cause, and one cause gives one finding.
bool has_own_finding(const StoredRun& run, const DeviceRun& device,
                     const BySeries<const Result*>& rows, const SeriesChange& series) {
  const Result* row = entry_or_empty(rows, series_key(series));
  return row != nullptr && std::ranges::any_of(run.judgement.findings, [&](const Finding& finding) {
           return (finding.severity == Severity::fail || finding.ignored) &&
                  contains(codes_of(run, device, *row), finding.code) &&
                  (is_fault(row->outcome) || finding.code == "cpu-fallback");
         });
}

std::optional<Finding> not_comparable(const Device& device, const DeviceChange& change) {
  for (const auto& [reason, code] : {std::pair(Reason::kernels_changed, "kernels-changed"),
                                     std::pair(Reason::reference_changed, "reference-changed")}) {
    const std::string cases =
        named(change, [wanted = reason](const SeriesChange& one) { return one.reason == wanted; });
    if (!cases.empty())
      return make_finding(
          code, device,
          "the speed of " + device_label(device) + " cannot be compared in every case", cases);
  }
  return std::nullopt;
}

std::optional<Finding> maybe_slower(const Device& device, const DeviceChange& change) {
  const std::string alarming = named(change, [](const SeriesChange& one) {
    return one.suspect || one.reason == Reason::unsupported;
  });
  if (!alarming.empty()) {
    Finding finding = make_finding(
        "comparison-uncertain", device,
        device_label(device) + " may be slower than in the baseline, or no longer runs a case",
        alarming);
    finding.likely = true;
    return finding;
  }
  if (!change.ratio || change.ratio->cleared) return std::nullopt;
  return make_finding("comparison-uncertain", device,
                      device_label(device) + " varies too much to rule out a slowdown",
                      fmt::format("all its cases together ran at {:.2f}x ({})", change.ratio->value,
                                  interval_text(change.ratio, "")));
}

std::optional<Finding> weak_comparison(const Device& device, const DeviceChange& change,
                                       const Strictness& strictness) {
  const std::vector<SeriesChange>& series = change.series;
  // Probes count only if there is no other series.
  const auto as_probe = [](const SeriesChange& one) {
    return is_probe(one.what) || is_probe_like(one.reason);
  };
  const bool only_probes = std::ranges::all_of(series, [&](const SeriesChange& one) {
    return as_probe(one) || !one.before || one.change == Change::missing;
  });
  const auto counts = [&](const SeriesChange& one) {
    return one.before && one.change != Change::missing && one.implementation != plugin_check &&
           (only_probes || !as_probe(one)) &&
           (strictness.only_native || one.reason != Reason::native);
  };
  const auto is_coarse = [&](const SeriesChange& one) {
    return counts(one) && (is_probe_like(one.reason) || one.reason == Reason::single_round ||
                           one.reason == Reason::native);
  };
  // The noisy series have been cleared together.
  const auto undecided = [&](const SeriesChange& one) {
    return counts(one) && one.change == Change::inconclusive && one.reason != Reason::noisy &&
           one.reason != Reason::library_changed && (!is_coarse(one) || strictness.own_threshold);
  };
  if (2 * std::ranges::count_if(series, undecided) > std::ranges::count_if(series, counts)) {
    return make_finding("comparison-uncertain", device,
                        "most cases of " + device_label(device) + " are inconclusive",
                        named(change, undecided));
  }
  const auto coarse = std::ranges::find_if(series, is_coarse);
  if (coarse == series.end()) return std::nullopt;
  return make_finding("comparison-coarse", the_run, "only faults and large slowdowns can be seen",
                      only_probes ? "the two runs have only probes or very short cases in common"
                      : coarse->reason == Reason::native
                          ? "the two runs have only the CPU plugin's own kernels in common"
                          : "one of the runs has a single round");
}

}  // namespace

std::vector<Finding> judge_device_change(const StoredRun& run, const DeviceRun& measured,
                                         const DeviceChange& change, const Strictness& strictness) {
  const Device& device = measured.device;
  const auto rows = results_by_series(measured);
  std::vector<Finding> findings;
  const std::string broken = named(change, [&](const SeriesChange& one) {
    return one.change == Change::broken && !has_own_finding(run, measured, rows, one);
  });
  if (!broken.empty()) {
    const bool moved = change.series.front().reason == Reason::moved_to_host;
    findings.push_back(make_finding(
        moved ? "now-on-host" : "now-failing", device,
        device_label(device) +
            (moved ? " now computes on the CPU" : " fails at cases that worked in the baseline"),
        moved ? "in the baseline it ran on the device" : broken));
  }
  const std::string slower =
      named(change, [](const SeriesChange& one) { return one.change == Change::slower; });
  if (!slower.empty())
    findings.push_back(make_finding("regression", device,
                                    device_label(device) + " is slower than its baseline", slower));
  if (!findings.empty()) return findings;
  // Both are reported, so that --ignore for one does not hide the other.
  for (const auto& doubt : {not_comparable(device, change), maybe_slower(device, change)}) {
    if (doubt) findings.push_back(*doubt);
  }
  if (!findings.empty()) return findings;
  if (const auto doubt = weak_comparison(device, change, strictness)) return {*doubt};
  return {};
}

}  // namespace flopcheck
