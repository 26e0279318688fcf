#include "bench/compare/runs/compare.hpp"

#include "bench/machine/identity.hpp"

namespace flopcheck {
namespace {

bool same_driver(const Device& one, const Device& other) {
  return one.backend == other.backend && one.driver == other.driver;
}

bool same_id(const Device& before, const Device& after) {
  return before.id == after.id;
}

// A newer driver may give a UUID where the older one gave an address.
bool same_slot(const Device& before, const Device& after) {
  return same_driver(before, after) && !before.pci_address.empty() &&
         before.pci_address == after.pci_address && !before.hardware_id.starts_with("MIG-") &&
         !after.hardware_id.starts_with("MIG-");
}

bool same_model(const Device& before, const Device& after) {
  return same_driver(before, after) && model_of(before) == model_of(after);
}

// An id that is made of a name changes with the name.
bool renamed(const Device& before, const Device& after) {
  return same_driver(before, after) && before.type == after.type &&
         !(before.id_is_stable && after.id_is_stable);
}

bool renamed_model(const Device& before, const Device& after) {
  return renamed(before, after) && same_model(before, after);
}

// Assigns each of a run's devices to at most one pair, the most certain matches first. Returns the
// unassigned devices.
std::vector<const DeviceRun*> assign(const StoredRun& run, std::vector<DevicePair>& pairs,
                                     Match match) {
  std::vector<const DeviceRun*> left;
  for (const DeviceRun& device : run.measured.devices) {
    if (!device.placeholder) left.push_back(&device);
  }
  std::vector<bool> served(pairs.size());
  for (const auto alike : match == Match::model
                              ? std::vector{same_model}
                              : std::vector{same_id, same_slot, renamed_model, renamed}) {
    for (size_t index = 0; index < pairs.size(); ++index) {
      const Device& known = pairs[index].device();
      const auto found = std::ranges::find_if(
          left, [&](const DeviceRun* device) { return alike(device->device, known); });
      if (served[index] || found == left.end()) continue;
      served[index] = true;
      pairs[index].before.push_back(*found);
      left.erase(found);
    }
  }
  return left;
}

}  // namespace

std::vector<DevicePair> pair_devices(const std::vector<const StoredRun*>& before,
                                     const StoredRun& after, Match match) {
  std::vector<DevicePair> pairs;
  for (const DeviceRun& device : after.measured.devices) {
    if (!device.placeholder) pairs.push_back({{}, &device});
  }
  for (const StoredRun* run : before) {
    for (const DeviceRun* gone : assign(*run, pairs, match)) pairs.push_back({{gone}});
  }
  // If there are more cards of a model than in the baseline, compare the extra ones with that model
  // too.
  for (DevicePair& pair : pairs) {
    if (match != Match::model || !pair.before.empty()) continue;
    const auto twin = std::ranges::find_if(pairs, [&](const DevicePair& other) {
      return !other.before.empty() && same_model(other.before.front()->device, pair.after->device);
    });
    if (twin != pairs.end()) pair.before = twin->before;
  }
  return pairs;
}

}  // namespace flopcheck
