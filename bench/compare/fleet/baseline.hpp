// A fleet against its baseline: each host against its own earlier run, and equal hardware together.
#pragma once

#include "bench/compare/fleet/fleet.hpp"
#include "bench/compare/runs/comparison.hpp"
#include "bench/results/archive.hpp"

namespace flopcheck {

class FleetBaseline {
 public:
  // Without a baseline, a host's earlier run is its last one on another driver.
  FleetBaseline(const Archive& archive, const Archive* baseline, std::optional<double> threshold,
                size_t hosts);

  // Empty if the host has no earlier run. What it says about speed is taken out of its findings and
  // kept for judge(), which knows how much the whole group varies.
  Comparison compare(const StoredRun& run, std::span<const size_t> own_runs);

  // Marks the devices that are slower.
  std::vector<HostsFinding> judge(HardwareGroup& group) const;

 private:
  struct Suspicion {
    Finding finding;
    double worst_ratio;  // Among the device's series.
  };

  std::optional<StoredRun> earlier_run(const StoredRun& run, std::span<const size_t> own_runs);
  std::optional<HostsFinding> shared_loss(const std::string& group,
                                          const std::vector<FleetDevice*>& devices) const;

  const Archive& archive_;
  const Archive* baseline_;
  std::optional<double> threshold_;
  size_t hosts_;
  std::map<std::string, std::vector<size_t>> earlier_;
  std::map<std::pair<std::string, std::string>, Suspicion> suspicions_;  // By host and device.
};

}  // namespace flopcheck
