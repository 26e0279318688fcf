// A run against its baseline.
#pragma once

#include "bench/base/errors.hpp"
#include "bench/base/statistics.hpp"
#include "bench/model/finding.hpp"
#include "bench/model/placement.hpp"

namespace flopcheck {

enum class Change { same, faster, slower, inconclusive, missing, added, broken };

constexpr auto names_of(Change /*any*/) {
  return std::array{"same", "faster", "slower", "inconclusive", "missing", "new", "broken"};
}

inline bool is_worse(Change change) {
  return change == Change::slower || change == Change::broken;
}

// Why a series is missing, broken or inconclusive.
enum class Reason {
  none,
  device_absent,
  case_absent,
  library_gone,
  moved_to_host,
  unsupported,
  not_ok,
  check,
  unit_changed,
  kernels_changed,
  library_changed,
  fell,
  with_other_gpus,
  disturbed,
  reference_changed,
  native,
  single_round,
  probe,
  launch_bound,
  noisy,
};

// A probe or a very short case is inconclusive on any machine, unless it changed a great deal.
inline bool is_probe_like(Reason reason) {
  return reason == Reason::probe || reason == Reason::launch_bound;
}

struct SeriesChange {
  std::string device_id;  // After the change, if it is still there.
  std::string device_name;
  Case what;
  std::string implementation;
  Unit unit = Unit::gflops;
  std::optional<double> before, after;  // The rows' own values.
  // The rates that the ratio was made from: the trimmed means of the rounds that count.
  std::optional<double> compared_before, compared_after;
  // How the CPU reference's speed changed on this case, if `ratio` was divided by that.
  std::optional<double> reference_ratio;
  // Of speeds, after over before, so that below 1 is slower in any unit. The interval is 95%.
  std::optional<Estimate> ratio;
  Change change = Change::inconclusive;
  Reason reason = Reason::none;
  std::string detail;    // What the row says, if it is not ok.
  bool suspect = false;  // Inconclusive, but probably slower.
  bool open = false;     // More rounds of the later run could change the answer.
};

// The ratio of all of a device's series that could be compared precisely.
struct DeviceRatio : Estimate {
  bool cleared = false;      // The loss is below the threshold.
  double smallest_loss = 0;  // The share that it must lose to be called slower 19 times in 20.
};

// A driver, library or setting that differs between two runs.
struct Difference {
  std::string what;
  std::string before, after;

  bool operator==(const Difference&) const = default;
};

struct RunLabel {
  std::string id, timestamp, host, label;
  Strings devices;  // Their ids.
};

// What the two sides of `try` loaded for one device.
struct LoadedLibraries {
  std::string device_id;
  std::vector<Difference> versions;  // Of its driver and libraries, whether they differ or not.
  Strings only_before, only_after;   // Paths.
  size_t in_common = 0;
};

// What `try` adds to a comparison.
struct Trial {
  Properties variables;
  std::vector<LoadedLibraries> loaded;
};

struct Comparison {
  std::vector<RunLabel> before;
  RunLabel after;
  double threshold = 0;  // As a share.
  std::vector<Difference> differences;
  std::optional<double> reference_ratio;  // The host's own speed.
  std::vector<SeriesChange> series;
  std::map<std::string, DeviceRatio> device_ratios;  // By id.
  std::optional<Trial> trial;
  std::vector<Finding> findings;
  // By id. A device that is gone has none, since another may now have its short name.
  Properties short_names;
  bool of_other_host = false;  // So nothing was compared.

  const std::string& name_of_device(const std::string& id) const {
    const auto found = short_names.find(id);
    return found == short_names.end() ? id : found->second;
  }
};

// "12 same, 1 slower"
std::string tally_text(const Comparison& comparison);

// For the verdict. If series are inconclusive, it says how large a loss they could hide.
std::string healthy_summary(const Comparison& comparison);

// Empty if it has no reason.
std::string reason_text(const SeriesChange& series);

}  // namespace flopcheck
