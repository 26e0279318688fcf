#include "bench/compare/driver_change.hpp"

namespace flopcheck {
namespace {

// The CPU plugin's version is flopcheck's own.
bool has_other_driver(const StoredRun& before, const StoredRun& after, Match match) {
  return std::ranges::any_of(pair_devices({&before}, after, match), [](const DevicePair& pair) {
    if (pair.after == nullptr || pair.before.empty() || pair.after->device.backend == "cpu")
      return false;
    return pair.before.front()->verified &&
           pair.before.front()->device.driver_version != pair.after->device.driver_version;
  });
}

}  // namespace

std::optional<size_t> run_before_driver_change(const Archive& archive, std::span<const size_t> runs,
                                               Match match) {
  const StoredRun& newest = archive.outline(runs.back());
  for (auto index = runs.rbegin() + 1; index != runs.rend(); ++index) {
    const StoredRun& run = archive.outline(*index);
    if ((run.measured.suite == burn_suite_name) == (newest.measured.suite == burn_suite_name) &&
        !archive.is_from_future(*index) && has_other_driver(run, newest, match))
      return *index;
  }
  return std::nullopt;
}

}  // namespace flopcheck
