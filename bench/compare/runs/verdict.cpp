// Adds a comparison to the findings and the verdict of the later run.
#include "bench/compare/runs/compare.hpp"
#include "bench/judge/causes.hpp"
#include "bench/judge/claims/old_files.hpp"
#include "bench/judge/judge.hpp"

#include <fmt/format.h>
#include <cmath>

namespace flopcheck {
namespace {

std::string advice_for(const StoredRun& run) {
  if (run.judgement.verdict.exit_code != exit_healthy)
    return run.judgement.verdict.exit_code == exit_fault ? "Do not go ahead."
                                                         : "Do not go ahead yet.";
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

StoredRun judge_comparison(StoredRun run, const Comparison& comparison,
                           const Strings& ignored_codes) {
  add_claims_to_old_run(run);
  // One loss gives one finding.
  if (std::ranges::count(comparison.findings, "device-vanished", &Finding::code) > 0) {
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
  run.judgement.verdict.advice = advice_for(run);
  return run;
}

std::string healthy_summary(const Comparison& comparison) {
  const auto loss = largest_possible_loss(comparison);
  return !loss       ? "no large slowdown found"
         : *loss > 0 ? fmt::format("no device lost over {:.0f}%", std::ceil(100 * *loss))
                     : "no slowdown found";
}

}  // namespace flopcheck
