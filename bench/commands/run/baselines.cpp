#include "bench/commands/run/baselines.hpp"

#include "bench/commands/baseline.hpp"
#include "bench/compare/runs/speed_change.hpp"
#include "bench/judge/catalog.hpp"
#include "bench/judge/speed/speed.hpp"
#include "bench/workloads/workload.hpp"

namespace flopcheck {
namespace {

bool shared_with_others(const DeviceRun& device) {
  return std::ranges::any_of(device.results, [&](const Result& row) {
    // A plugin's check is too short to show whether the host was busy.
    return row.outcome == Outcome::ok && row.implementation != plugin_check &&
           (reading(row, "other_processes") > 0 || speed_of(device, row).disturbed);
  });
}

bool accepted_loss(const StoredRun& run) {
  return std::ranges::any_of(run.judgement.findings, [](const Finding& finding) {
    return finding.ignored &&
           (finding.code == "regression" || finding.code == "comparison-uncertain");
  });
}

bool is_loss(const Finding& finding, const StoredRun& after) {
  // A likely loss counts only on a GPU, because one round on the CPU is too noisy.
  const DeviceRun* device = find_device_run(after.measured, finding.subject.name);
  return finding.code == "regression" ||
         (finding.likely && device != nullptr && finding.subject == device->device &&
          !computes_on_cpu(*device));
}

bool can_measure(const Result& result) {
  return result.outcome == Outcome::ok && is_known_case(result.what);
}

}  // namespace

StoredRun judge_as_baseline(StoredRun run, const Strings& ignored_codes) {
  // Compare the run with itself to estimate the smallest loss that it can show.
  const Comparison comparison = compare_runs({run}, run, {});
  Strings shared;
  for (const DeviceRun& device : run.measured.devices) {
    if (!device.verified) continue;
    const auto fine = comparison.device_ratios.find(device.device.id);
    const double gross = 1 - (is_disturbed(device)      ? disturbed_gross_ratio
                              : computes_on_cpu(device) ? gross_ratio
                                                        : single_gpu_round_ratio);
    run.judgement.devices[device.device.id].smallest_loss =
        fine == comparison.device_ratios.end() ? gross
                                               : std::min(gross, fine->second.smallest_loss);
    if (shared_with_others(device)) shared.push_back(short_name(device.device));
  }
  if (shared.empty()) return run;
  run.judgement.findings.push_back(
      make_finding("baseline-disturbed", the_run, "this run is a poor baseline",
                   "another program was at work during cases of " + ranges_of(shared)));
  ignore(run.judgement.findings.back(), ignored_codes);
  return concluded(std::move(run));
}

void add_gradual_losses(const std::vector<StoredRun>& earlier, const StoredRun& after,
                        const ComparePolicy& policy, Comparison& comparison) {
  // By device. A run that gives an interval is better than an earlier one that does not.
  struct Earliest {
    bool fine = false;
    std::vector<Finding> losses;
  };
  std::map<std::string, Earliest> earliest;
  for (const StoredRun& run : earlier) {
    const Comparison older = compare_runs({run}, after, policy);
    std::map<std::string, Earliest> own;
    for (const SeriesChange& series : older.series) {
      if (series.ratio) own[series.device_id].fine = older.device_ratios.contains(series.device_id);
    }
    for (Finding finding : older.findings) {
      if (!is_loss(finding, after) || !own.contains(finding.subject.name)) continue;
      finding.summary = older.name_of_device(finding.subject.name) +
                        (finding.likely ? " may be" : " is") + " slower than in the kept run of " +
                        run.timestamp;
      finding.fix = "`flopcheck history` on the kept runs shows when; one run with `--ignore " +
                    finding.code + "` accepts the loss";
      own[finding.subject.name].losses.push_back(finding);
    }
    for (const auto& [id, one] : own) {
      if (one.fine || !earliest[id].fine) earliest[id] = one;
    }
    if (accepted_loss(run)) break;
  }
  for (const auto& [id, one] : earliest) {
    for (const Finding& loss : one.losses) {
      const bool is_known = std::ranges::any_of(comparison.findings, [&](const Finding& other) {
        return other.subject == loss.subject && standing_of(other) >= standing_of(loss);
      });
      if (!is_known) comparison.findings.push_back(loss);
    }
  }
}

Suite suite_of_baseline(const std::vector<StoredRun>& baseline) {
  const Measurements& newest = baseline.front().measured;
  if (contains(suite_names(), newest.suite)) return suite_named(newest.suite);
  if (newest.devices.empty()) return suite_named("standard");
  std::vector<Case> cases;
  for (const DeviceRun& device : newest.devices) {
    for (const Result& result : device.results) {
      if (can_measure(result) && result.implementation == portable) add_once(cases, result.what);
    }
  }
  return custom_suite(cases.empty() ? std::vector{smallest_case()} : cases);
}

void require_baseline_cases(std::vector<Target>& targets, const std::vector<StoredRun>& baseline,
                            const RunHeader& run, const Examination& examination, Match match,
                            bool own_cases) {
  StoredRun planned = planned_run(targets);
  planned.host = run.host;
  const Strings& chosen = examination.filters.implementations;
  for (const DevicePair& pair :
       pair_devices(comparable_runs(baseline, planned, match), planned, match)) {
    if (pair.after == nullptr) continue;
    Target& target = targets[pair.after - planned.measured.devices.data()];
    for (const DeviceRun* old : pair.before) {
      for (const Result& result : old->results) {
        const bool in_suite =
            contains(examination.options.suite.cases, result.what, &SuiteCase::what);
        if (can_measure(result) && (in_suite || !own_cases) &&
            (chosen.empty() || contains(chosen, result.implementation))) {
          add_once(target.required, {result.what, result.implementation});
        }
      }
    }
  }
}

}  // namespace flopcheck
