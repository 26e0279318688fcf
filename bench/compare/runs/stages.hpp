// The stages of compare_runs().
#pragma once

#include "bench/compare/runs/compare.hpp"
#include "bench/compare/runs/speed_change.hpp"

namespace flopcheck {

struct DeviceChange {
  std::vector<SeriesChange> series;  // Every one that either side has.
  std::optional<DeviceRatio> ratio;
};

DeviceChange compare_series(const DevicePair& pair, const Coverage& coverage, const SpeedTest& test,
                            bool one_kernel_set);

struct Strictness {
  // The user gave --threshold, and so wants more than a search for large losses.
  bool own_threshold = false;
  // The comparison has nothing but the CPU plugin's own kernels to go by.
  bool only_native = false;
};

// Gives the findings that follow from the changes of one device's series.
std::vector<Finding> judge_device_change(const StoredRun& run, const DeviceRun& device,
                                         const DeviceChange& change, const Strictness& strictness);

// What changed around the measurements since the newest run of the baseline.
std::vector<Difference> find_differences(const StoredRun& before, const StoredRun& after,
                                         const std::vector<DevicePair>& pairs);

// How the host itself changed. Dividing by the CPU reference would hide that.
struct HostChange {
  std::optional<double> ratio;  // Set if both runs measured its speed the same way.
  std::optional<Finding> finding;
};

HostChange compare_hosts(const StoredRun& before, const StoredRun& after);

}  // namespace flopcheck
