// Decides which runs the page compares, and which findings count.
#include "bench/base/errors.hpp"

#include "bench/commands/report/page.hpp"
#include "bench/compare/host_runs.hpp"
#include "bench/judge/catalog.hpp"
#include "bench/judge/claims/claims.hpp"
#include "bench/judge/judge.hpp"

namespace flopcheck {
namespace {

constexpr size_t hosts_in_detail = 4;

// A loss that is older than this is only inconclusive, so that later pages are not all faults.
constexpr int64_t recent_s = int64_t{7} * 86400;

// The baseline: the runs that --before matches, or else the last run before the latest driver
// change, or else the previous run. The newest first.
std::vector<size_t> runs_before(const Archive& archive, const std::vector<size_t>& runs,
                                const ReportPolicy& policy) {
  if (policy.before.empty()) {
    if (const auto index = run_before_driver_change(archive, runs, policy.comparing.match))
      return {*index};
    return runs.size() > 1 ? std::vector{runs[runs.size() - 2]} : std::vector<size_t>();
  }
  std::vector<size_t> chosen;
  for (auto index = runs.rbegin() + 1; index != runs.rend() && chosen.size() < max_baseline_runs;
       ++index) {
    if (selects(policy.before, archive.outline(*index))) chosen.push_back(*index);
  }
  return chosen;
}

Comparison compare_newest(const Archive& archive, const std::vector<size_t>& before, size_t newest,
                          const ReportPolicy& policy) {
  std::vector<StoredRun> baseline;
  baseline.reserve(before.size());
  for (const size_t index : before) baseline.push_back(archive.run(index));
  return compare_runs(baseline, archive.run(newest), policy.comparing);
}

// A page that looks across an earlier driver change must still show what broke since the last run.
std::vector<Finding> findings_across(const Archive& archive, const std::vector<size_t>& runs,
                                     size_t before, std::vector<Finding> across,
                                     const ReportPolicy& policy) {
  const size_t previous = runs[runs.size() - 2];
  if (!policy.before.empty() || before == previous) return across;
  const bool recent =
      archive.time(runs.back()) - archive.time(*(std::ranges::find(runs, before) + 1)) <= recent_s;
  std::vector<Finding> findings = compare_newest(archive, {previous}, runs.back(), policy).findings;
  if (recent)
    std::erase_if(findings, [](const Finding& one) { return one.severity != Severity::fail; });
  for (Finding& finding : across) {
    if (!recent && finding.severity != Severity::fail) continue;
    if (!recent) set_effect(finding, Effect::inconclusive);
    if (!has_same_finding(findings, finding)) findings.push_back(finding);
  }
  return findings;
}

HostDetail detail_of(const Archive& archive, const std::vector<size_t>& runs,
                     const ReportPolicy& policy) {
  HostDetail detail{newest_run(archive, runs, policy.comparing.match)};
  Comparison added;
  if (const std::vector<size_t> before = runs_before(archive, runs, policy); !before.empty()) {
    added = detail.comparison.emplace(compare_newest(archive, before, runs.back(), policy));
    added.findings = findings_across(archive, runs, before.front(), added.findings, policy);
  }
  History history = judge_history(archive, runs, policy, {});
  detail.history = std::move(history.devices);
  for (Finding& finding : history.findings) {
    if (finding.code != "lasting-step" || finding.ignored) continue;
    // A loss that the comparison has found needs no second finding to count.
    if (contains(added.findings, finding.subject, &Finding::subject)) finding.claim.reset();
    set_effect(finding, Effect::warn);
    added.findings.push_back(finding);
  }
  std::erase_if(added.findings, [&](const Finding& finding) {
    return has_same_finding(detail.run.judgement.findings, finding);
  });
  detail.run = concluded(judge_comparison(std::move(detail.run), added, policy.ignored_codes));
  return detail;
}

}  // namespace

PageContent host_content(const Archive& archive, const std::vector<size_t>& runs,
                         const ReportPolicy& policy, const std::vector<Finding>& findings) {
  PageContent content;
  content.hosts.push_back(detail_of(archive, runs, policy));
  const Judgement& own = content.hosts.front().run.judgement;
  content.findings = findings_with_causes(content.hosts.front().run);
  append(content.findings, findings);
  content.verdict = conclude_findings(content.findings, policy.ignored_codes, "");
  if (content.verdict.exit_code == exit_healthy) content.verdict = own.verdict;
  content.side_by_side = side_by_side(archive, {runs}, policy.comparing.match);
  return content;
}

PageContent fleet_content(const Archive& archive, const Archive* baseline,
                          const ReportPolicy& policy, const std::vector<Finding>& findings) {
  Fleet fleet = judge_fleet(archive,
                            {.threshold = policy.comparing.threshold,
                             .baseline = baseline,
                             .ignored_codes = policy.ignored_codes},
                            findings);
  PageContent content{fleet.verdict, fleet.findings};
  std::vector<const NamedHost*> worst = outlying_hosts(fleet, hosts_in_detail, true);
  for (const NamedHost* host : hosts_worst_first(fleet)) {
    if (worst.size() < hosts_in_detail) add_once(worst, host);
  }
  const auto runs = archive.runs_by_host();
  for (const NamedHost* host : worst) {
    if (runs.contains(host->first))
      content.hosts.push_back(detail_of(archive, runs.at(host->first), policy));
  }
  content.side_by_side = side_by_side(archive, runs_of_each_host(archive), Match::device,
                                      runs.size() > max_hosts_side_by_side);
  content.fleet = std::move(fleet);
  return content;
}

}  // namespace flopcheck
