
#include <fmt/format.h>

#include "bench/compare/fleet/stages.hpp"
#include "bench/compare/host_runs.hpp"
#include "bench/judge/catalog.hpp"

namespace flopcheck {
namespace {

constexpr double default_shared_loss = 0.05;
constexpr double least_shift_spread = 0.02;
// With this many devices, the real scatter of the ratios can be measured.
constexpr size_t devices_for_scatter = 10;
// A single series scatters about twice as far as a whole device.
constexpr double series_scatter = 2;
// A larger loss counts, however wide the scatter is.
constexpr double max_excused_shift = 0.125;

Numbers shifts_of(const std::vector<FleetDevice*>& devices) {
  Numbers shifts;
  for (const FleetDevice* device : devices)
    shifts.push_back(std::log(device->to_baseline.value_or(1)));
  return shifts;
}

}  // namespace

bool is_shared_loss(double ratio, const Numbers& shifts, size_t hosts,
                    std::optional<double> threshold) {
  const double margin = 4 * std::max(robust_deviation(shifts), least_shift_spread) /
                        std::sqrt(static_cast<double>(hosts));
  const double matters = std::log(1 - threshold.value_or(default_shared_loss));
  return hosts >= hosts_for_shared_loss && std::log(ratio) <= std::min(matters, -margin);
}

FleetBaseline::FleetBaseline(const Archive& archive, const Archive* baseline,
                             std::optional<double> threshold, size_t hosts)
    : archive_(archive), baseline_(baseline), threshold_(threshold), hosts_(hosts) {
  if (baseline != nullptr) earlier_ = baseline->runs_by_host();
}

std::optional<StoredRun> FleetBaseline::earlier_run(const StoredRun& run,
                                                    std::span<const size_t> own_runs) {
  if (baseline_ == nullptr) {
    const auto index = run_before_driver_change(archive_, own_runs, Match::device);
    return index ? std::optional(archive_.run(*index)) : std::nullopt;
  }
  const std::vector<size_t>& runs = earlier_[run.host];
  const auto old = std::find_if(runs.rbegin(), runs.rend(), [&](size_t index) {
    return baseline_->outline(index).id != run.id &&
           baseline_->outline(index).timestamp <= run.timestamp;
  });
  return old == runs.rend() ? std::nullopt : std::optional(baseline_->run(*old));
}

Comparison FleetBaseline::compare(const StoredRun& run, std::span<const size_t> own_runs) {
  std::optional<StoredRun> old = earlier_run(run, own_runs);
  if (!old) return {};
  std::vector<StoredRun> before;
  before.push_back(std::move(*old));
  Comparison comparison =
      compare_runs(before, run, {.threshold = threshold_, .comparisons = hosts_});
  std::erase_if(comparison.findings, [&](const Finding& finding) {
    // Without --baseline the user did not ask for this comparison, so only losses count. The host's
    // run already reports a vanished device.
    if (baseline_ == nullptr && (finding.code == "device-vanished" ||
                                 (finding.severity != Severity::fail && !finding.likely)))
      return true;
    if (finding.code != "regression" && finding.code != "comparison-uncertain") return false;
    if (!comparison.device_ratios.contains(finding.subject.name)) return false;
    Suspicion suspicion{finding, 1};
    for (const SeriesChange& series : comparison.series) {
      if (series.device_id != finding.subject.name || !series.before) continue;
      if (!series.after && series.change != Change::missing) suspicion.worst_ratio = 0;
      if (series.ratio &&
          (series.change == Change::slower || series.suspect || !is_probe(series.what)))
        suspicion.worst_ratio = std::min(suspicion.worst_ratio, series.ratio->value);
    }
    suspicion.finding.subject = host_named(run.host);
    suspicion.finding.card = comparison.name_of_device(finding.subject.name);
    suspicion.finding.cause = fmt::format("{} {:.1f}", run.host, suspicion.worst_ratio);
    suspicion.finding.summary = run.host + ": " + finding.summary;
    if (!finding.inconclusive)
      suspicion.finding.fix = "`flopcheck compare` on this host's two files shows what changed";
    suspicions_[{run.host, finding.subject.name}] = suspicion;
    return true;
  });
  return comparison;
}

std::optional<HostsFinding> FleetBaseline::shared_loss(
    const std::string& group, const std::vector<FleetDevice*>& devices) const {
  std::set<std::string> hosts;
  for (const FleetDevice* device : devices) hosts.insert(device->host);
  const Numbers shifts = shifts_of(devices);
  if (!is_shared_loss(std::exp(median(shifts)), shifts, hosts.size(), threshold_))
    return std::nullopt;
  const Strings names(hosts.begin(), hosts.end());
  return HostsFinding{
      make_finding("fleet-regression", the_fleet,
                   fmt::format("{} with driver {} run at {:.2f}x their baselines",
                               counted(names.size(), "host"), devices.front()->driver_version,
                               std::exp(median(shifts))),
                   group + ": " + some_of(names)),
      names};
}

std::vector<HostsFinding> FleetBaseline::judge(HardwareGroup& group) const {
  std::map<std::string, std::vector<FleetDevice*>> versions;
  for (FleetDevice& device : group.devices) {
    if (device.to_baseline) versions[device.driver_version].push_back(&device);
  }
  std::vector<HostsFinding> findings;
  for (const auto& [version, devices] : versions) {
    if (const auto shared = shared_loss(group.name, devices)) {
      for (FleetDevice* device : devices) {
        device->slow = true;
        device->claims.set(Claim::as_before, Standing::refuted);
      }
      findings.push_back(*shared);
      continue;
    }
    const double scatter =
        devices.size() < devices_for_scatter
            ? 0
            : std::min(deviations_for(hosts_) * robust_deviation(shifts_of(devices)),
                       max_excused_shift);
    for (FleetDevice* device : devices) {
      const auto found = suspicions_.find({device->host, device->id});
      if (found == suspicions_.end()) continue;
      const auto& [finding, worst_ratio] = found->second;
      if (scatter > 0 && device->to_baseline > std::exp(-scatter) &&
          worst_ratio > std::exp(-series_scatter * scatter))
        continue;
      device->slow = device->slow || !finding.inconclusive;
      device->claims.raise(Claim::as_before, standing_of(finding));
      findings.push_back({finding, {device->host}});
    }
  }
  return findings;
}

}  // namespace flopcheck
