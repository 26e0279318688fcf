#include "bench/compare/runs/compare.hpp"

#include <fmt/format.h>

#include <cmath>

#include "bench/compare/runs/stages.hpp"
#include "bench/judge/catalog.hpp"
#include "bench/machine/identity.hpp"

namespace flopcheck {
namespace {

constexpr double default_threshold = 0.05;

RunLabel label_of(const StoredRun& run) {
  RunLabel label{run.id, run.timestamp, run.host, run.label};
  for (const DeviceRun& device : run.measured.devices) label.devices.push_back(device.device.id);
  return label;
}

bool knows_references(const StoredRun* run) {
  return run->measured.reference.threads > 0 ||
         has_finding(run->judgement.findings, "control-failed");
}

bool were_tried_together(const StoredRun& before, const StoredRun& after) {
  return std::ranges::any_of(after.measured.devices, [&](const DeviceRun& device) {
    return contains(device.results, other_side(before.id), &Result::reference);
  });
}

bool has_only_native(const DeviceRun& device) {
  return std::ranges::all_of(device.results, [&](const Result& row) {
    return row.outcome != Outcome::ok || is_native(device, row);
  });
}

// A card has gone, and one of another model has come.
bool has_other_models(const std::vector<DevicePair>& pairs) {
  Strings gone, added;
  for (const DevicePair& pair : pairs) {
    if (pair.device().type == DeviceType::cpu) continue;
    if (pair.after == nullptr) add_once(gone, model_of(pair.device()));
    if (pair.before.empty()) add_once(added, model_of(pair.device()));
  }
  return !gone.empty() &&
         std::ranges::any_of(added, [&](const std::string& one) { return !contains(gone, one); });
}

std::string side_by_side_advice(const ComparePolicy& policy) {
  return fmt::format(
      "to see them side by side, run `flopcheck export {0} --to markdown` or `flopcheck report {0} "
      "-o report.html`",
      policy.files);
}

class Comparer {
 public:
  Comparer(std::vector<const StoredRun*> before, const StoredRun& after,
           const ComparePolicy& policy, Comparison& comparison)
      : before_(std::move(before)), after_(after), policy_(policy), comparison_(comparison) {}

  void compare() {
    const std::vector<DevicePair> pairs = pair_devices(before_, after_, policy_.match);
    if (!before_.empty()) {
      comparison_.differences = find_differences(*before_.front(), after_, pairs);
      const HostChange host = compare_hosts(*before_.front(), after_);
      comparison_.reference_ratio = host.ratio;
      if (host.finding) take(*host.finding);
    }
    const SpeedTest test = speed_test(pairs);
    const std::string set = kernel_set_of(after_);
    const bool one_kernel_set =
        !set.empty() && std::ranges::all_of(before_, [&](const StoredRun* run) {
          return kernel_set_of(*run) == set;
        });
    const Strictness strictness{policy_.threshold.has_value(),
                                std::ranges::all_of(after_.measured.devices, has_only_native)};
    const Coverage coverage = coverage_after();
    if (has_other_models(pairs)) {
      take(make_finding("other-hardware", the_run, "the two runs have different models of card",
                        "`compare` sets a device only against itself, or against its own model"));
      comparison_.findings.back().fix = side_by_side_advice(policy_);
    }
    for (const DevicePair& pair : pairs) {
      DeviceChange change = compare_series(pair, coverage, test, one_kernel_set);
      // However noisy a run is, it is not slower than itself.
      if (change.ratio && change.ratio->value == 1 && before_.front()->id == after_.id)
        change.ratio->cleared = true;
      append(comparison_.series, change.series);
      if (pair.after == nullptr) {
        judge_absence(pair, pairs, change.series.size());
        continue;
      }
      comparison_.short_names[pair.after->device.id] = short_name(pair.after->device);
      if (change.ratio) comparison_.device_ratios[pair.after->device.id] = *change.ratio;
      for (const Finding& finding : judge_device_change(after_, *pair.after, change, strictness))
        take(finding);
    }
  }

 private:
  // A library that a program lacks is no loss against a baseline that measured the system's.
  Coverage coverage_after() const {
    Coverage coverage = after_.judgement.coverage;
    const auto is_of_program = [](const StoredRun* run) {
      return run->environment.contains(libraries_key);
    };
    if (std::ranges::all_of(before_, is_of_program))
      append(coverage.absent_libraries,
             split(entry_or_empty(after_.environment, lacking_libraries_key), " "));
    return coverage;
  }

  SpeedTest speed_test(const std::vector<DevicePair>& pairs) const {
    SpeedTest test{
        .threshold = comparison_.threshold, .tests = 0, .host_ratio = comparison_.reference_ratio};
    for (const DevicePair& pair : pairs) {
      if (pair.after == nullptr || pair.before.empty()) continue;
      test.tests += 1 + std::ranges::count_if(pair.after->results, [&](const Result& row) {
                      return !is_probe(row.what) || !computes_on_cpu(*pair.after);
                    });
    }
    test.tests = std::max<size_t>(test.tests, 1) * policy_.comparisons;
    if (before_.size() == 1 && were_tried_together(*before_.front(), after_))
      test.other_side = other_side(before_.front()->id);
    test.knows_references =
        knows_references(&after_) || std::ranges::any_of(before_, knows_references);
    return test;
  }

  // One cause gives one finding.
  void take(const Finding& finding) {
    std::vector<Finding>& findings = comparison_.findings;
    if (finding.code == "comparison-coarse" && has_finding(findings, finding.code)) return;
    if (finding.code == "reference-changed" && has_finding(findings, "host-lost-capacity")) return;
    findings.push_back(finding);
  }

  void judge_absence(const DevicePair& pair, const std::vector<DevicePair>& pairs, size_t cases) {
    const Device& device = pair.before.front()->device;
    const Coverage& coverage = after_.judgement.coverage;
    if (cases == 0 || after_.judgement.cut_off || was_left_out(coverage, device)) return;
    const auto of_its_driver = [&](const std::string& id) { return has_same_driver(id, device); };
    if (policy_.match == Match::model &&
        std::ranges::any_of(coverage.unmeasured_devices, of_its_driver))
      return;
    size_t added = 0, gone = 0;  // Devices of its driver and type.
    for (const DevicePair& other : pairs) {
      if (!of_its_driver(other.device().id) || other.device().type != device.type) continue;
      added += other.before.empty() ? 1 : 0;
      gone += other.after == nullptr ? 1 : 0;
    }
    const std::string what = device.id + " (\"" + device.name + "\")";
    if (contains(coverage.undriven_backends, device.backend)) {
      take(make_finding("comparison-uncertain", device, what + " was not looked for",
                        "the " + device.backend +
                            " plugin is missing from this copy of flopcheck, or was stopped"));
    } else if (added < gone) {
      take(make_finding("device-vanished", device, what + " has vanished",
                        "the baseline measured " + counted(cases, "case") + " on it"));
    } else if (device.type != DeviceType::cpu) {
      // A job may have been given another of the node's cards. Another CPU needs no finding.
      take(make_finding(
          "comparison-uncertain", device, "another device has taken the place of " + what,
          "`flopcheck compare --match model` compares it with another device of the same model"));
    }
  }

  std::vector<const StoredRun*> before_;
  const StoredRun& after_;
  const ComparePolicy& policy_;
  Comparison& comparison_;
};

}  // namespace

std::vector<const StoredRun*> comparable_runs(const std::vector<StoredRun>& baseline,
                                              const StoredRun& after, Match match) {
  std::vector<const StoredRun*> runs;
  for (const StoredRun& run : baseline) {
    if (match == Match::model || run.host == after.host) runs.push_back(&run);
  }
  return runs;
}

Comparison compare_runs(const std::vector<StoredRun>& baseline, const StoredRun& after,
                        const ComparePolicy& policy) {
  Comparison comparison{.after = label_of(after),
                        .threshold = policy.threshold.value_or(default_threshold)};
  for (const StoredRun& run : baseline) comparison.before.push_back(label_of(run));
  const std::vector<const StoredRun*> before = comparable_runs(baseline, after, policy.match);
  Comparer(before, after, policy, comparison).compare();

  if (after.judgement.cut_off) {
    comparison.findings.push_back(
        make_finding("run-cut-off", the_run, "the later run did not finish", "run " + after.id));
  }
  const bool has_new = contains(comparison.series, Change::added, &SeriesChange::change);
  if (has_new && !before.empty() &&
      std::ranges::all_of(before, [](const StoredRun* run) { return run->judgement.cut_off; })) {
    comparison.findings.push_back(make_finding("run-cut-off", the_run,
                                               "the baseline did not finish, and lacks some cases",
                                               "run " + before.front()->id));
  }
  const bool common = std::ranges::any_of(comparison.series, [](const SeriesChange& series) {
    return series.before && series.change != Change::missing;
  });
  comparison.of_other_host = before.empty() && !baseline.empty();
  if (comparison.of_other_host) {
    Finding& finding = comparison.findings.emplace_back(make_finding(
        "nothing-in-common", the_run, "the two runs are from different machines",
        "the baseline is from " + baseline.front().host + ", and the run from " + after.host));
    finding.fix = side_by_side_advice(policy) +
                  "; if they have the same hardware and should be as fast, pass `--match model`";
  } else if (!common && !has_failing_finding(comparison.findings)) {
    comparison.findings.push_back(make_finding("nothing-in-common", the_run,
                                               "the two runs have nothing in common",
                                               tally_text(comparison)));
  }
  return comparison;
}

}  // namespace flopcheck
