#include "bench/compare/newest_run.hpp"

#include <set>

#include "bench/base/errors.hpp"
#include "bench/compare/open_faults.hpp"
#include "bench/compare/runs/compare.hpp"
#include "bench/judge/causes.hpp"
#include "bench/judge/judge.hpp"

namespace flopcheck {
namespace {

constexpr FindingKind fleet_table[] = {
    {"host-faulty", Effect::fail, nullptr, "", "A host's newest run has a fault.",
     "run `flopcheck doctor` on that host"},
    {"slower-than-like", Effect::fail, nullptr, "",
     "A device, or one of its cases, is slower than the same hardware in other hosts, by more than "
     "the threshold and more than those differ.",
     "confirm it with another run on that host; then compare its driver, clocks, cooling and "
     "cables with the others'",
     Claim::full_speed},
    {"fleet-regression", Effect::fail, nullptr, "",
     "Devices with the same hardware and driver version are together slower than their baselines.",
     "stop the roll-out and undo it; a larger --threshold accepts the loss", Claim::as_before},
    {"host-missing", Effect::fail, nullptr, "",
     "A host that --hosts lists, or else one that --baseline has, has no run.",
     "see whether it is up, and whether its job ran and its file was gathered", Claim::present},
    {"driver-left-behind", Effect::fail, nullptr, "",
     "Hosts lack the driver version that --expect-driver names.",
     "upgrade them, or reboot them if the upgrade is installed"},
    {"driver-differs", Effect::warn, nullptr, "",
     "Hosts have another driver version than most hosts with the same hardware.",
     "bring them to one version; --expect-driver makes this a fault"},
    {"fewer-devices", Effect::inconclusive, nullptr, "",
     "A host has fewer cards of a model than most others that have it.",
     "run `flopcheck doctor` on it, unless it was built that way", Claim::present},
    {"run-stale", Effect::inconclusive, nullptr, "",
     "A host's newest run is over a week older than the fleet's median.",
     "measure it again, or remove its file if it is retired"},
    {"run-from-future", Effect::inconclusive, nullptr, "",
     "A run is dated more than a day ahead, so it is not known which run is the newest.",
     "set the clock of that host or of this one, and remove that run's rows; to go on without "
     "that, pass `--ignore run-from-future`"},
    {"host-undecided", Effect::inconclusive, nullptr, "",
     "A host's run or its comparison was inconclusive, or another program was using its CPUs.",
     "measure it again while it is idle"},
    {"no-like-hardware", Effect::note, nullptr, "",
     "No other host has the same hardware and there is no baseline, so the speed is not judged. If "
     "that is true of every host, it is inconclusive.",
     "give an earlier run of it with --baseline"},
    {"group-split", Effect::inconclusive, nullptr, "",
     "A few devices are much faster than the others with the same hardware, so most of them may be "
     "slow.",
     "look for what is different about the fast ones; --baseline shows which of them changed",
     Claim::full_speed},
    {"no-baseline", Effect::warn, nullptr, "",
     "--baseline has no earlier run of a host. If that is true of every host, it is inconclusive.",
     "check the hosts' names, and that the baseline is the earlier folder"},
    {"lasting-step", Effect::fail, nullptr, "",
     "A case became slower or began to fail, and has not recovered.",
     "undo what changed at that time; --since leaves out a slowdown that you have accepted",
     Claim::as_before},
    {"history-too-short", Effect::inconclusive, nullptr, "", "No case has six comparable runs.",
     "gather more runs with --append, or use `flopcheck compare`; if the host's name changes from "
     "run to run, pass `--match model`"},
    {"file-unreadable", Effect::inconclusive, nullptr, "",
     "A .csv file in a folder is damaged or holds no results, or a link there leads nowhere. It "
     "was left out.",
     "gather it again, or move it out of the folder"},
};

bool has_finding(const StoredRun& run, std::string_view code, const std::string& subject) {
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
      if (finding.code != "device-vanished" || !contains(unseen, finding.subject)) continue;
      for (const DeviceRun& device : old[0].measured.devices) {
        if (device.device.id == finding.subject)
          run.measured.devices.push_back(as_vanished(device));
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
    const auto is_it = [&](const DeviceRun& one) { return one.device.id == finding.subject; };
    if (finding.code == "device-vanished" && std::ranges::none_of(run.measured.devices, is_it))
      run.measured.devices.emplace_back().device.id = finding.subject;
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
          make_finding("now-failing", id, id + " fails", failed->detail));
    } else if (fell_back(device)) {
      run.judgement.findings.push_back(
          make_finding("cpu-fallback", id, id + " runs on the CPU", "it claims to be a GPU"));
    }
  }
  if (run.judgement.verdict.exit_code == exit_fault &&
      std::ranges::none_of(run.judgement.findings, explains))
    run.judgement.findings.push_back(
        make_finding("host-faulty", "run", "the run had a fault", "exit code 1"));
}

}  // namespace

StoredRun newest_run(const Archive& archive, std::span<const size_t> runs) {
  StoredRun run = archive.run(runs.back());
  add_unexplained_faults(run);
  if (run.judgement.cut_off)
    run.judgement.findings.push_back(
        make_finding("run-cut-off", "run", "the run did not finish", run.id));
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

std::span<const FindingKind> fleet_kinds() {
  return fleet_table;
}

}  // namespace flopcheck
