#include "bench/compare/open_faults.hpp"

#include <fmt/format.h>

#include <set>

#include "bench/judge/catalog.hpp"

namespace flopcheck {
namespace {

// A card that has been taken out or replaced takes its faults with it.
bool may_still_have(const StoredRun& run, const std::string& id) {
  return contains(run.judgement.coverage.unmeasured_devices, id) ||
         contains(run.judgement.coverage.skipped_backends, id.substr(0, id.find(':'))) ||
         std::ranges::any_of(run.measured.devices,
                             [&](const DeviceRun& one) { return one.device.id == id; });
}

// A loss against a baseline, or a device that was absent, is judged anew by each comparison.
bool outlives_its_run(const Finding& finding) {
  const FindingKind* kind = find_kind(finding.code);
  return finding.severity == Severity::fail && finding.subject.kind != Subject::driver &&
         (kind == nullptr || (kind->claim != Claim::as_before && kind->claim != Claim::present));
}

// A burn that was cut short, or could not test all memory, clears nothing.
bool clears(const RunTrace& trace, const std::string& id) {
  return trace.finished && std::ranges::none_of(trace.findings, [&](const Finding& finding) {
           return finding.subject.name == id && finding.inconclusive &&
                  (finding.code == "burn-incomplete" || finding.claim == Claim::right);
         });
}

Finding carried(Finding finding, const RunTrace& trace) {
  const char* kind = trace.is_burn ? "burn" : "run";
  finding.evidence = fmt::format("in the {} of {}, and no later {} has cleared it: {}", kind,
                                 trace.timestamp, kind, finding.evidence);
  finding.fix +=
      fmt::format("; after the repair, `flopcheck {} --append` to this file clears it", kind);
  if (const FindingKind* known = find_kind(finding.code); known != nullptr && !finding.claim)
    finding.claim = known->claim;
  return finding;
}

}  // namespace

void add_open_faults(std::span<const RunTrace> traces, StoredRun& run) {
  std::set<std::pair<bool, std::string>> settled;  // By kind of test, and device.
  for (auto trace = traces.rbegin(); trace != traces.rend(); ++trace) {
    Strings judged;
    for (const Finding& finding : trace->findings) {
      if (!outlives_its_run(finding) || !mentions(finding.subject.name, ":") ||
          settled.contains({trace->is_burn, finding.subject.name}))
        continue;
      judged.push_back(finding.subject.name);
      const bool is_known = std::ranges::any_of(run.judgement.findings, [&](const Finding& own) {
        return own.code == finding.code && own.subject == finding.subject;
      });
      if (trace->id != run.id && !is_known && may_still_have(run, finding.subject.name))
        run.judgement.findings.push_back(carried(finding, *trace));
    }
    for (const std::string& id : trace->tested) {
      if (clears(*trace, id)) judged.push_back(id);
    }
    for (const std::string& id : judged) settled.emplace(trace->is_burn, id);
  }
}

void add_future_runs(const Strings& timestamps, StoredRun& run) {
  if (timestamps.empty()) return;
  run.judgement.findings.push_back(make_finding(
      "run-from-future", the_run,
      fmt::format("{} has {} from the future", run.host, counted(timestamps.size(), "run")),
      some_of(timestamps, 3) + "; such a run counts as older than all others"));
}

}  // namespace flopcheck
