// What a comparison says in the end: its reasons, its tally and its verdict.
#include "bench/compare/runs/comparison.hpp"

#include <fmt/format.h>

#include <cmath>

#include "bench/compare/runs/compare.hpp"
#include "bench/judge/claims/claims.hpp"
#include "bench/judge/judge.hpp"

namespace flopcheck {
namespace {

const std::map<Reason, std::string> reason_texts = {
    {Reason::device_absent, "the device is not in this run"},
    {Reason::case_absent, "the case is not in this run"},
    {Reason::moved_to_host, "it now runs on the CPU"},
    {Reason::check, "a check is timed only once"},
    {Reason::unit_changed, "the unit changed"},
    {Reason::kernels_changed, "flopcheck's kernels changed"},
    {Reason::library_changed, "another version of the library, at a similar speed"},
    {Reason::with_other_gpus,
     "it was measured beside other GPUs, and the baseline alone; use `flopcheck run --serial`"},
    {Reason::fell, "its speed fell during the run"},
    {Reason::disturbed, "another program was using the CPUs"},
    {Reason::reference_changed, "the two runs do not have the same CPU reference"},
    {Reason::native, "the CPU's own speed drifts, so only a large change counts"},
    {Reason::single_round, "one round can show only a large change"},
    {Reason::probe, "a probe or a check varies too much to show so small a change"},
    {Reason::launch_bound,
     "so short a case times mostly its launch, and can show only a large change"},
    {Reason::noisy, "the rounds vary too much to tell"},
};

std::string advice_for(const StoredRun& run, const Comparison& comparison) {
  if (comparison.of_other_host && run.judgement.verdict.exit_code == exit_inconclusive)
    return "To compare two machines, use `flopcheck export --to markdown`.";
  if (run.judgement.verdict.exit_code == exit_fault) return "Do not go ahead.";
  if (run.judgement.verdict.exit_code != exit_healthy) return "Do not go ahead yet.";
  const bool same_libraries = std::ranges::any_of(run.judgement.findings, [](const Finding& one) {
    return one.code == "same-libraries" && !one.ignored;
  });
  return same_libraries ? "Go ahead, but both sides loaded the same libraries." : "Go ahead.";
}

// These are expected to be inconclusive, and hide nothing that the other series would not show.
bool hides_loss(const SeriesChange& series) {
  return series.change == Change::inconclusive && !is_probe_like(series.reason) &&
         !contains(std::array{Reason::native, Reason::check, Reason::library_changed},
                   series.reason);
}

// The largest loss that the devices' intervals allow. Nothing if a device needs an interval and has
// none.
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
  for (const auto& [change, count] : counts)
    parts.push_back(std::to_string(count) + " " + name_of(change));
  return parts.empty() ? "no results" : join(parts, ", ");
}

std::string reason_text(const SeriesChange& series) {
  if (series.reason == Reason::library_gone)
    return series.implementation + " is no longer installed";
  if (series.reason == Reason::unsupported || series.reason == Reason::not_ok) return series.detail;
  return entry_or_empty(reason_texts, series.reason);
}

StoredRun judge_comparison(StoredRun run, const Comparison& comparison,
                           const Strings& ignored_codes) {
  add_claims_to_old_run(run);
  // One loss gives one finding.
  if (has_finding(comparison.findings, "device-vanished")) {
    std::erase_if(run.judgement.findings,
                  [](const Finding& one) { return one.code == "card-missing" && !one.ignored; });
    std::erase_if(run.judgement.cards,
                  [](const Card& card) { return card.source == CardSource::kept_run; });
  }
  append(run.judgement.findings, comparison.findings);
  for (Finding& finding : run.judgement.findings) ignore(finding, ignored_codes);
  std::map<std::string, BySeries<Change>> changes;  // By device.
  for (const SeriesChange& series : comparison.series)
    changes[series.device_id].emplace(series_key(series), series.change);
  for (const DeviceRun& device : run.measured.devices) {
    const auto ratio = comparison.device_ratios.find(device.device.id);
    const bool cleared = ratio != comparison.device_ratios.end() && ratio->second.cleared;
    run.judgement.devices[device.device.id].proofs.set(
        Claim::as_before, cleared ? Standing::proven : Standing::untested);
    const BySeries<Change>& own = changes[device.device.id];
    for (const Result& result : device.results) {
      const auto change = own.find(series_key(result));
      if (change != own.end() && change->second == Change::slower)
        cite(run.judgement, device, result, "regression");
    }
  }
  run = concluded(std::move(run));
  if (run.judgement.verdict.exit_code == exit_healthy) {
    run.judgement.verdict.summary = healthy_summary(comparison);
    run.judgement.verdict.tally = tally_text(comparison);
  }
  run.judgement.verdict.advice = advice_for(run, comparison);
  return run;
}

std::string healthy_summary(const Comparison& comparison) {
  const auto loss = largest_possible_loss(comparison);
  return !loss       ? "no large slowdown found"
         : *loss > 0 ? fmt::format("no device lost over {:.0f}%", std::ceil(100 * *loss))
                     : "no slowdown found";
}

StoredRun without_earlier_comparison(StoredRun run, const Strings& ignored_codes) {
  std::erase_if(run.judgement.findings, [&](const Finding& finding) {
    return contains(comparison_kinds(), finding.code, &FindingKind::code) ||
           (finding.ignored && !contains(ignored_codes, finding.code));
  });
  return run;
}

}  // namespace flopcheck
