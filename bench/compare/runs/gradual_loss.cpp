#include "bench/compare/runs/gradual_loss.hpp"

#include <map>

namespace flopcheck {
namespace {

bool accepted_loss(const StoredRun& run) {
  return std::ranges::any_of(run.judgement.findings, [](const Finding& finding) {
    return finding.ignored &&
           (finding.code == "regression" || finding.code == "comparison-uncertain");
  });
}

bool is_loss(const Finding& finding, const StoredRun& after) {
  // One round on the CPU is too noisy to be asked twice.
  return finding.code == "regression" ||
         (finding.likely &&
          std::ranges::any_of(after.measured.devices, [&](const DeviceRun& device) {
            return finding.subject == device.device && !computes_on_cpu(device);
          }));
}

}  // namespace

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
      finding.summary = finding.subject.name + (finding.likely ? " may be" : " is") +
                        " slower than in the kept run of " + run.timestamp;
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

}  // namespace flopcheck
