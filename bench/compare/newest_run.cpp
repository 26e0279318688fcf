#include "bench/compare/newest_run.hpp"

#include <set>

#include "bench/base/errors.hpp"
#include "bench/compare/open_faults.hpp"
#include "bench/compare/runs/compare.hpp"
#include "bench/judge/causes.hpp"
#include "bench/judge/judge.hpp"

namespace flopcheck {
namespace {

bool has_finding(const StoredRun& run, std::string_view code, const Subject& subject) {
  return std::ranges::any_of(run.judgement.findings, [&](const Finding& finding) {
    return finding.code == code && finding.subject == subject;
  });
}

DeviceRun as_vanished(DeviceRun device) {
  device.verified = false;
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
  std::optional<StoredRun> newest;  // As it was before this added to it.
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
      if (!has_finding(run, finding.code, finding.subject))
        run.judgement.findings.push_back(finding);
    }
  }
  // One that `run --baseline` missed is known only by its id.
  for (const Finding& finding : run.judgement.findings) {
    const auto is_it = [&](const DeviceRun& one) { return one.device.id == finding.subject.name; };
    if (finding.code == "device-vanished" && std::ranges::none_of(run.measured.devices, is_it))
      run.measured.devices.emplace_back().device.id = finding.subject.name;
  }
}

// A file may have lost its finding rows, and its faults must not go with them.
void add_unexplained_faults(StoredRun& run) {
  const auto explains = [](const Finding& one) {
    return one.severity == Severity::fail || one.ignored;
  };
  if (std::ranges::any_of(run.judgement.findings, explains)) return;
  for (const DeviceRun& device : run.measured.devices) {
    const std::string& id = device.device.id;
    const auto failed = std::ranges::find_if(device.results, is_fault, &Result::outcome);
    if (failed != device.results.end()) {
      run.judgement.findings.push_back(
          make_finding("now-failing", device_with_id(id), id + " fails", failed->detail));
    } else if (fell_back(device)) {
      run.judgement.findings.push_back(make_finding(
          "cpu-fallback", device_with_id(id), id + " runs on the CPU", "it claims to be a GPU"));
    }
  }
  if (run.judgement.verdict.exit_code == exit_fault &&
      std::ranges::none_of(run.judgement.findings, explains))
    run.judgement.findings.push_back(
        make_finding("host-faulty", the_run, "the run had a fault", "exit code 1"));
}

}  // namespace

StoredRun newest_run(const Archive& archive, std::span<const size_t> runs) {
  StoredRun run = archive.run(runs.back());
  add_unexplained_faults(run);
  if (run.judgement.cut_off)
    run.judgement.findings.push_back(
        make_finding("run-cut-off", the_run, "the run did not finish", run.id));
  std::vector<RunTrace> traces;
  Strings future;
  for (const size_t index : runs) {
    traces.push_back(trace_of(archive.outline(index)));
    if (archive.is_from_future(index)) future.push_back(traces.back().timestamp);
  }
  add_open_faults(traces, run);
  add_future_runs(future, run);
  add_vanished(archive, runs.first(runs.size() - 1), run);
  return concluded(std::move(run));
}

}  // namespace flopcheck
