// From a baseline and a later run to what changed, and to the findings that gate a roll-out.
#pragma once

#include "bench/compare/runs/comparison.hpp"
#include "bench/component/rule.hpp"

namespace flopcheck {

enum class Match { device, model };

inline bool has_same_driver(const std::string& id, const Device& device) {
  return id.starts_with(device.backend + ":" + device.driver + ":");
}

// A filter kept the run from measuring the device.
inline bool was_left_out(const Coverage& coverage, const Device& device) {
  return contains(coverage.skipped_backends, device.backend) ||
         contains(coverage.unmeasured_devices, device.id);
}

struct DevicePair {
  // One from each baseline run that has it and, by model, one for each card. Empty if it is new.
  std::vector<const DeviceRun*> before;
  const DeviceRun* after = nullptr;  // Null if it is gone.

  const Device& device() const { return (after == nullptr ? before.front() : after)->device; }
};

// A driver that listed no device has no pair.
std::vector<DevicePair> pair_devices(const std::vector<const StoredRun*>& before,
                                     const StoredRun& after, Match match);

// More runs would add little to a baseline.
inline constexpr size_t max_baseline_runs = 50;

struct ComparePolicy {
  std::optional<double> threshold;  // As a share; nothing for the default.
  Match match = Match::device;
  size_t comparisons = 1;  // How many of them share the allowance for false alarms.
  std::string files = "BEFORE.csv AFTER.csv";  // As advice names the two sides.
};

// The baseline's runs, the newest first.
Comparison compare_runs(const std::vector<StoredRun>& baseline, const StoredRun& after,
                        const ComparePolicy& policy);

// Those of the baseline's runs that `after` may be compared with.
std::vector<const StoredRun*> comparable_runs(const std::vector<StoredRun>& baseline,
                                              const StoredRun& after, Match match);

std::span<const FindingKind> comparison_kinds();

// Drops the findings of an earlier comparison, which were about another baseline. Also drops those
// that were ignored then and are not now, so that their rows are judged again.
[[nodiscard]] StoredRun without_earlier_comparison(StoredRun run, const Strings& ignored_codes);

// Gives the run with the comparison's findings added, and with the verdict that then follows.
[[nodiscard]] StoredRun judge_comparison(StoredRun run, const Comparison& comparison,
                                         const Strings& ignored_codes);

// Names the build's set of kernels in a run's environment. A row's revision includes its schedule,
// and a driver or a CPU can make one build choose another schedule. The machine is then the cause
// of any loss, so rows from one set of kernels are always comparable.
inline constexpr const char* kernel_set_key = "kernels";
// Also in a run's environment: the path that --for was given, and the libraries that it lacks.
inline constexpr const char* libraries_key = "libraries_for";
inline constexpr const char* lacking_libraries_key = "libraries_lacking";

// Empty in a file of release 0.1.0, whose rows all have one revision.
inline std::string kernel_set_of(const StoredRun& run) {
  return entry_or_empty(run.environment, kernel_set_key);
}

// Gives one revision to all rows of a series that come from one set of kernels.
class SharedRevisions {
 public:
  const std::string& of(const StoredRun& run, const Result& result) {
    const std::string& own = result.preparation.kernel_rev;
    const std::string set = kernel_set_of(run);
    if (set.empty()) return own;
    return first_.try_emplace(set + " " + case_text(result.what), own).first->second;
  }

 private:
  Properties first_;
};

}  // namespace flopcheck
