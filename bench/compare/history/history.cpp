#include "bench/compare/history/history.hpp"

#include <fmt/format.h>

#include "bench/base/time.hpp"
#include "bench/compare/history/steps.hpp"
#include "bench/compare/history/tracks.hpp"
#include "bench/compare/host_runs.hpp"
#include "bench/compare/twins.hpp"
#include "bench/judge/catalog.hpp"
#include "bench/judge/claims/claims.hpp"

namespace flopcheck {
namespace {

Finding lasting_step(const DeviceHistory& device, const HistoryStep& step) {
  const std::string who = device.is_reference   ? device.host
                          : device.host.empty() ? device.id
                                                : device.short_name + " on " + device.host;
  const std::string state =
      step.ratio ? fmt::format("has run at {:.2f}x", *step.ratio) : "has been failing";
  Finding finding = make_finding("lasting-step", device_with_id(device.id),
                                 fmt::format("{} {} since {}", who, state, date_text(step.time)),
                                 cases_text(step) + "; at the same time: " + changes_text(step));
  finding.card = device.short_name;
  // Losses that round to different tenths are told apart.
  finding.cause =
      fmt::format("{} {} {} {:.1f}", device.host, device.name, step.time, step.ratio.value_or(-1));
  return finding;
}

void add_newest_faults(const Archive& archive, std::span<const size_t> runs, bool steps_count,
                       History& history) {
  std::map<std::string, std::vector<size_t>> hosts;
  for (const size_t index : runs) hosts[archive.outline(index).host].push_back(index);
  for (const auto& [host, own] : hosts) {
    const StoredRun newest = newest_run(archive, own);
    if (newest.judgement.verdict.exit_code == exit_inconclusive &&
        (newest.judgement.cut_off ||
         std::ranges::none_of(newest.measured.devices, &DeviceRun::verified))) {
      history.findings.push_back(make_finding("host-undecided", host_named(host),
                                              "the newest run of " + host + " has no usable result",
                                              verdict_reason(newest.judgement.verdict)));
    }
    for (Finding finding : findings_with_causes(newest)) {
      const auto said = [&, &name = host](const DeviceHistory& device) {
        return steps_count && device.host == name && device.id == finding.subject.name &&
               std::ranges::any_of(device.steps, &HistoryStep::lasts);
      };
      // The history's steps replace the doubts of a comparison, so only other doubts count.
      const bool doubts_card =
          finding.inconclusive && (finding.code == "run-from-future" ||
                                   (finding.claim && finding.claim != Claim::as_before));
      if ((finding.severity != Severity::fail && !doubts_card) ||
          (finding.code != "device-vanished" && std::ranges::any_of(history.devices, said))) {
        continue;
      }
      finding.summary = "in the newest run of " + host + ", " + finding.summary;
      if (!finding.cause.empty()) finding.cause += host;
      history.findings.push_back(finding);
    }
  }
}

}  // namespace

std::string cases_text(const HistoryStep& step) {
  Strings names;
  for (const SeriesStep& series : step.series)
    names.push_back(series_name(series.what, series.implementation));
  return some_of(names, 3);
}

std::string changes_text(const HistoryStep& step) {
  Strings parts;
  for (const auto& [what, before, after] : step.changes)
    parts.push_back(join({what, before, "->", after}, " "));
  return parts.empty() ? "no recorded change" : join(parts, "; ");
}

std::string step_text(const HistoryStep& step) {
  return name_of(step.kind) + (step.ratio ? fmt::format(" {:.2f}x", *step.ratio) : "");
}

History judge_history(const Archive& archive, std::span<const size_t> runs,
                      const HistoryPolicy& policy, std::vector<Finding> findings) {
  const std::vector<DeviceTracks> devices = tracks_of(archive, runs, policy.comparing.match);
  size_t sequences = 0;
  for (const DeviceTracks& device : devices) sequences += device.tracks.size();
  History history{.findings = std::move(findings)};
  size_t judged = 0;
  size_t steps = 0;
  size_t longest = 0;
  for (const DeviceTracks& tracks : devices) {
    const DeviceHistory& device =
        history.devices.emplace_back(find_device_steps(archive, tracks, policy, sequences));
    if (!tracks.is_reference)
      judged += std::ranges::count(device.series, true, &HistorySeries::judged);
    longest = std::max(longest, device.runs);
    steps += device.steps.size();
    for (const HistoryStep& step : device.steps) {
      if (step.lasts) history.findings.push_back(lasting_step(device, step));
    }
  }
  // By model, the hosts are containers that come and go, and only the last one matters.
  add_newest_faults(archive, policy.comparing.match == Match::model ? runs.last(1) : runs,
                    !contains(policy.ignored_codes, "lasting-step"), history);
  if (judged == 0) {
    history.findings.push_back(
        make_finding("history-too-short", the_run, "there are too few runs",
                     fmt::format("a case needs {} runs on an idle machine with the same kernels; "
                                 "no device has more than {}",
                                 2 * min_level_length, counted(longest, "run"))));
  }
  history.verdict = conclude_findings(
      history.findings, policy.ignored_codes,
      fmt::format("no lasting slowdown; {} in {} series", counted(steps, "change"), judged));
  return history;
}

}  // namespace flopcheck
