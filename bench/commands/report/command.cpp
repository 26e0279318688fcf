#include "bench/base/errors.hpp"
#include "bench/commands/baseline.hpp"
#include "bench/commands/commands.hpp"
#include "bench/commands/input.hpp"
#include "bench/commands/protect_files.hpp"
#include "bench/commands/report/page.hpp"
#include "bench/compare/fleet/fleet.hpp"
#include "bench/compare/history/history.hpp"
#include "bench/compare/host_runs.hpp"
#include "bench/judge/judge.hpp"
#include "bench/os/output_file.hpp"
#include "bench/os/signals.hpp"
#include "bench/report/terminal.hpp"
#include "bench/results/reading/selection.hpp"

namespace flopcheck {
namespace {

constexpr size_t hosts_in_detail = 4;

// An older loss is a doubt, and must not make every later page a fault.
constexpr int64_t recent_s = int64_t{7} * 86400;

struct ReportPolicy : HistoryPolicy {
  std::string before;  // From --before.
};

bool is_among(const Finding& finding, const std::vector<Finding>& findings) {
  return std::ranges::any_of(findings, [&](const Finding& own) {
    return own.code == finding.code && own.subject == finding.subject;
  });
}

// Those of --before; or the last before the last driver change; or the last but one. The newest
// first.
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
    if (!is_among(finding, findings)) findings.push_back(finding);
  }
  return findings;
}

HostDetail detail_of(const Archive& archive, const std::vector<size_t>& runs,
                     const ReportPolicy& policy) {
  const bool by_model = policy.comparing.match == Match::model;
  HostDetail detail{newest_run(archive, std::span(runs).last(by_model ? 1 : runs.size()))};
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
    if (std::ranges::count(added.findings, finding.subject, &Finding::subject) > 0)
      finding.claim.reset();
    set_effect(finding, Effect::warn);
    added.findings.push_back(finding);
  }
  std::erase_if(added.findings, [&](const Finding& finding) {
    return is_among(finding, detail.run.judgement.findings);
  });
  detail.run = concluded(judge_comparison(std::move(detail.run), added, policy.ignored_codes));
  return detail;
}

PageContent fleet_content(const Archive& archive, const Archive* baseline,
                          const ReportPolicy& policy, const std::vector<Finding>& findings) {
  Fleet fleet = judge_fleet(archive,
                            {.threshold = policy.comparing.threshold,
                             .baseline = baseline,
                             .ignored_codes = policy.ignored_codes},
                            findings);
  PageContent content{fleet.verdict, fleet.findings};
  std::vector<std::pair<HostState, std::string>> worst;
  for (const auto& [name, host] : fleet.hosts) worst.emplace_back(host.state, name);
  std::ranges::stable_sort(worst, std::greater(), [](const auto& host) { return host.first; });
  worst.resize(std::min(worst.size(), hosts_in_detail));
  const auto runs = archive.runs_by_host();
  for (const auto& [state, name] : worst)
    if (runs.contains(name)) content.hosts.push_back(detail_of(archive, runs.at(name), policy));
  content.fleet = std::move(fleet);
  return content;
}

}  // namespace

int report_command(const Arguments& arguments) {
  if (!arguments.has("--output"))
    throw UsageError("report needs -o FILE.html, or -o - to print it");
  Strings inputs = arguments.operands;
  append(inputs, arguments.list("--baseline"));
  protect_files("-o", arguments.text("--output"), inputs);
  const ReportPolicy policy{{compare_policy(arguments), 0, ignored_codes(arguments)},
                            arguments.text("--before")};
  std::vector<Finding> findings;
  const Archive archive = read_archive_to_share(arguments.operands, findings);
  PageContent content;
  if (arguments.has("--baseline")) {
    for (const char* option : {"--before", "--host", "--match"}) {
      if (arguments.has(option))
        throw UsageError(std::string(option) + " cannot go with --baseline");
    }
    const Archive baseline = read_archive_to_share(arguments.list("--baseline"), findings);
    content = fleet_content(archive, &baseline, policy, findings);
  } else if (archive.runs_by_host().size() > 1 && !arguments.has("--host") &&
             policy.comparing.match == Match::device) {
    if (arguments.has("--before"))
      throw UsageError(
          "the runs are of several hosts, so --before needs --host; to compare all of them, use "
          "--baseline");
    content = fleet_content(archive, nullptr, policy, findings);
  } else {
    const StoredRun& run =
        content.hosts.emplace_back(detail_of(archive, chosen_runs(archive, arguments), policy)).run;
    content.findings = run.judgement.findings;
    append(content.findings, findings);
    content.verdict = conclude_findings(content.findings, policy.ignored_codes, "");
    if (content.verdict.exit_code == exit_healthy) content.verdict = run.judgement.verdict;
  }
  if (arguments.has("--before") && !content.hosts.front().comparison) {
    throw UsageError("no run before the newest matches --before '" + policy.before +
                     "'; it takes a run's id, its label or the start of its timestamp");
  }
  const std::string page = report_page(content);
  defer_signals();
  const std::string path = arguments.text("--output");
  write_whole_file(path, page);
  if (!is_standard_output(path))
    write_standard_output(wrap("Wrote ", path) + verdict_sentence(content.verdict, page_width) +
                          "\n");
  return exit_healthy;
}

}  // namespace flopcheck
