// What the rules about speed share.
#pragma once

#include "bench/verdict/evidence.hpp"

namespace flopcheck {

// A small card at its power limit runs at under half of its highest clock, and none under this.
inline constexpr double stuck_clock_share = 0.25;

// `doubt` says why the device may be sound all the same. Unless it is empty, this is a `warn`.
inline Diagnosis slow_device(const DeviceRun& device, const std::string& summary,
                             const std::string& evidence, const std::string& doubt) {
  return {.subject = device.device.id,
          .summary = device_label(device.device) + summary,
          .evidence = evidence + (doubt.empty() ? "" : "; " + doubt),
          .effect = unless(doubt.empty(), Effect::warn),
          .slows = {device.device.id}};
}

// For a rule that sets a device against its rating or another driver; empty if there is none.
inline std::string doubt_about_api(const DeviceRun& device) {
  return device.device.backend == vulkan_backend
             ? "how fast flopcheck's kernels can be under Vulkan is not yet known"
             : "";
}

// Of the other devices that are comparable and have no fault; null if there is none.
template <typename Rate, typename Comparable>
const DeviceRun* fastest_other(const Run& run, const DeviceRun& device, const Rate& rate_of,
                               const Comparable& comparable) {
  const DeviceRun* best = nullptr;
  for (const DeviceRun& other : run.devices) {
    if (&other != &device && !has_fault(other) && comparable(other) &&
        (best == nullptr || rate_of(other) > rate_of(*best))) {
      best = &other;
    }
  }
  return best;
}

}  // namespace flopcheck
