#include "bench/compare/runs/compare.hpp"
#include "bench/judge/causes.hpp"
#include "bench/judge/claims/old_files.hpp"
#include "bench/judge/judge.hpp"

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

}  // namespace flopcheck
