#include "bench/compare/host_runs.hpp"

#include <fmt/format.h>

#include <set>

#include "bench/judge/catalog.hpp"
#include "bench/judge/judge.hpp"

namespace flopcheck {
namespace {

// The faults of a card that was removed or replaced no longer count.
bool may_still_have(const StoredRun& run, const std::string& id) {
  return contains(run.judgement.coverage.unmeasured_devices, id) ||
         contains(run.judgement.coverage.skipped_backends, id.substr(0, id.find(':'))) ||
         find_device_run(run.measured, id) != nullptr;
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

// A device's newest fault counts until a later test of the same kind, a burn or an ordinary run,
// clears it. Adds the open faults of the other runs to `run`. `traces` are the oldest first.
void add_open_faults(std::span<const RunTrace> traces, StoredRun& run) {
  std::set<std::pair<bool, std::string>> settled;  // By kind of test, and device.
  for (auto trace = traces.rbegin(); trace != traces.rend(); ++trace) {
    Strings judged;
    for (const Finding& finding : trace->findings) {
      if (!outlives_its_run(finding) || !mentions(finding.subject.name, ":") ||
          settled.contains({trace->is_burn, finding.subject.name}))
        continue;
      judged.push_back(finding.subject.name);
      const bool is_known = has_same_finding(run.judgement.findings, finding);
      if (trace->id != run.id && !is_known && may_still_have(run, finding.subject.name))
        run.judgement.findings.push_back(carried(finding, *trace));
    }
    for (const std::string& id : trace->tested) {
      if (clears(*trace, id)) judged.push_back(id);
    }
    for (const std::string& id : judged) settled.emplace(trace->is_burn, id);
  }
}

void add_future_runs(std::span<const RunTrace> traces, StoredRun& run) {
  Strings timestamps;
  for (const RunTrace& trace : traces) {
    if (trace.is_from_future) timestamps.push_back(trace.timestamp);
  }
  if (timestamps.empty()) return;
  run.judgement.findings.push_back(make_finding(
      "run-from-future", the_run,
      fmt::format("{} has {} from the future", run.host, counted(timestamps.size(), "run")),
      some_of(timestamps, 3) + "; such a run counts as older than all others"));
}

RunTrace trace_of(const Archive& archive, size_t index) {
  const StoredRun& run = archive.outline(index);
  RunTrace trace{run.id, run.timestamp, is_burn(run), !run.judgement.cut_off,
                 archive.is_from_future(index)};
  trace.findings = run.judgement.findings;
  for (const DeviceRun& device : run.measured.devices) {
    if (device.verified) trace.tested.push_back(device.device.id);
  }
  return trace;
}

DeviceRun as_vanished(DeviceRun device) {
  device.verified = false;
  device.device.handle.clear();  // Another card may have it now.
  device.readings = {};
  std::erase_if(device.results, [](const Result& row) { return row.outcome != Outcome::ok; });
  for (Result& row : device.results) {
    row = {.what = row.what,
           .implementation = row.implementation,
           .unit = row.unit,
           .outcome = Outcome::error,
           .detail = "the device has vanished"};
  }
  return device;
}

void add_vanished(const Archive& archive, std::span<const size_t> earlier, StoredRun& run) {
  std::set<std::string> seen;
  for (const DeviceRun& device : run.measured.devices) seen.insert(device.device.id);
  std::optional<StoredRun> newest;  // `run` before these additions.
  for (auto index = earlier.rbegin(); index != earlier.rend(); ++index) {
    Strings unseen;
    for (const DeviceRun& device : archive.outline(*index).measured.devices) {
      if (device.verified && seen.insert(device.device.id).second)
        unseen.push_back(device.device.id);
    }
    if (unseen.empty()) continue;
    if (!newest) newest = run;
    const std::vector<StoredRun> old = {archive.run(*index)};
    for (Finding finding : compare_runs(old, *newest, {}).findings) {
      if (finding.code != "device-vanished" || !contains(unseen, finding.subject.name)) continue;
      for (const DeviceRun& device : old[0].measured.devices) {
        if (finding.subject == device.device) run.measured.devices.push_back(as_vanished(device));
      }
      finding.evidence = "it last worked at " + old[0].timestamp;
      finding.fix =
          "`flopcheck doctor` names the cause; if it was removed on purpose, move the runs that "
          "had it to another file";
      if (!has_same_finding(run.judgement.findings, finding))
        run.judgement.findings.push_back(finding);
    }
  }
  // A device that `run --baseline` reported as vanished is known only by its id.
  for (const Finding& finding : run.judgement.findings) {
    if (finding.code == "device-vanished" &&
        find_device_run(run.measured, finding.subject.name) == nullptr)
      run.measured.devices.emplace_back().device.id = finding.subject.name;
  }
}

// A file may have lost its finding rows, so its failed results also count as faults.
void add_unexplained_faults(StoredRun& run) {
  const auto explains = [](const Finding& one) {
    return one.severity == Severity::fail || one.ignored;
  };
  if (std::ranges::any_of(run.judgement.findings, explains)) return;
  for (const DeviceRun& device : run.measured.devices) {
    const std::string& id = device.device.id;
    const auto failed = std::ranges::find_if(device.results, is_fault, &Result::outcome);
    if (failed != device.results.end()) {
      run.judgement.findings.push_back(make_finding("now-failing", device_with_id(id),
                                                    device_label(device.device) + " fails",
                                                    failed->detail));
    } else if (fell_back(device)) {
      run.judgement.findings.push_back(
          make_finding("cpu-fallback", device_with_id(id),
                       device_label(device.device) + " runs on the CPU", "it claims to be a GPU"));
    }
  }
  if (run.judgement.verdict.exit_code == exit_fault &&
      std::ranges::none_of(run.judgement.findings, explains))
    run.judgement.findings.push_back(
        make_finding("host-faulty", the_run, "the run had a fault", "exit code 1"));
}

// The CPU plugin's version is flopcheck's own.
bool has_other_driver(const StoredRun& before, const StoredRun& after, Match match) {
  return std::ranges::any_of(pair_devices({&before}, after, match), [](const DevicePair& pair) {
    if (pair.after == nullptr || pair.before.empty() || pair.after->device.backend == "cpu")
      return false;
    return pair.before.front()->verified &&
           pair.before.front()->device.driver_version != pair.after->device.driver_version;
  });
}

}  // namespace

std::vector<std::vector<size_t>> runs_of_each_host(const Archive& archive) {
  std::vector<std::vector<size_t>> hosts;
  for (auto& entry : archive.runs_by_host()) hosts.push_back(std::move(entry.second));
  return hosts;
}

StoredRun newest_run(const Archive& archive, std::span<const size_t> runs, Match match) {
  if (match == Match::model) runs = runs.last(1);
  StoredRun run = archive.run(runs.back());
  add_unexplained_faults(run);
  if (run.judgement.cut_off)
    run.judgement.findings.push_back(
        make_finding("run-cut-off", the_run, "the run did not finish", run.id));
  std::vector<RunTrace> traces;
  traces.reserve(runs.size());
  for (const size_t index : runs) traces.push_back(trace_of(archive, index));
  add_open_faults(traces, run);
  add_future_runs(traces, run);
  add_vanished(archive, runs.first(runs.size() - 1), run);
  return concluded(std::move(run));
}

std::optional<size_t> run_before_driver_change(const Archive& archive, std::span<const size_t> runs,
                                               Match match) {
  const StoredRun& newest = archive.outline(runs.back());
  for (auto index = runs.rbegin() + 1; index != runs.rend(); ++index) {
    const StoredRun& run = archive.outline(*index);
    if (is_burn(run) == is_burn(newest) && !archive.is_from_future(*index) &&
        has_other_driver(run, newest, match))
      return *index;
  }
  return std::nullopt;
}

StoredRun with_open_faults(ChosenRuns chosen) {
  StoredRun run = std::move(chosen.runs.front());
  add_open_faults(chosen.traces, run);
  add_future_runs(chosen.traces, run);
  return run;
}

}  // namespace flopcheck
