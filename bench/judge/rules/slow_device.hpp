// What the rules about speed share.
#pragma once

#include "bench/component/component.hpp"
#include "bench/judge/speed/sharing.hpp"

namespace flopcheck {

// The one that counts: an excuse before a doubt, and otherwise the first.
inline Caveat first_of(const std::vector<Caveat>& caveats) {
  return *std::ranges::max_element(
      caveats, {}, [](const Caveat& one) { return std::pair(one.excuses, !one.text.empty()); });
}

inline Diagnosis slow_device(const DeviceRun& device, const std::string& summary,
                             const std::string& evidence, const Caveat& caveat) {
  return {
      .subject = device.device,
      .summary = device_label(device.device) + summary,
      .evidence = evidence + (caveat.text.empty() ? "" : "; " + caveat.text),
      .effect = unless(caveat.text.empty(), caveat.excuses ? Effect::warn : Effect::inconclusive),
      .slows = {device.device},
      .excused = caveat.excuses};
}

// For a rule that sets a device against its rating or another driver.
inline Caveat caveat_of_api(const DeviceRun& device) {
  const BackendTraits& backend = traits_of(device.device.backend);
  if (backend.speed_is_known) return {};
  return {
      fmt::format("how fast flopcheck's kernels can be under {} is not yet known", backend.title)};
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

// The rule for default-device-slow. `first` is the device that a program gets from this backend
// without choosing, and is null if that is none. `evidence` says so in words.
Diagnoses judge_default_device(const Run& run, const std::string& backend, const Device* first,
                               const std::string& evidence);

}  // namespace flopcheck
