#include "bench/compare/runs/as_baseline.hpp"

#include <algorithm>

#include "bench/compare/runs/compare.hpp"
#include "bench/compare/runs/speed_change.hpp"
#include "bench/judge/catalog.hpp"
#include "bench/judge/causes.hpp"
#include "bench/judge/judge.hpp"
#include "bench/judge/speed/speed.hpp"

namespace flopcheck {
namespace {

bool was_shared(const DeviceRun& device) {
  return std::ranges::any_of(device.results, [&](const Result& row) {
    // A check is over too soon to show how the host was.
    return row.outcome == Outcome::ok && row.implementation != plugin_check &&
           (reading(row, "other_processes") > 0 || speed_of(device, row).disturbed);
  });
}

}  // namespace

StoredRun judge_as_baseline(StoredRun run, const Strings& ignored_codes) {
  // With itself, it stands for a later run that is as noisy.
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
    if (was_shared(device)) shared.push_back(device_label(device.device));
  }
  if (shared.empty()) return run;
  run.judgement.findings.push_back(
      make_finding("baseline-disturbed", the_run, "this run is a poor baseline",
                   "another program was at work during cases of " + some_of(shared)));
  ignore(run.judgement.findings.back(), ignored_codes);
  return concluded(std::move(run));
}

}  // namespace flopcheck
