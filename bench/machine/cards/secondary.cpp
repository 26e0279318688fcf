#include "bench/machine/cards/secondary.hpp"

#include <fmt/format.h>
#include "bench/machine/cards/cards.hpp"
#include "bench/machine/identity.hpp"

namespace flopcheck {
namespace {

// A device without an address may be any card of its maker.
bool is_on_card_that_is(const Device& device, Reach reach, const Run& run) {
  return is_secondary(device) && device.type != DeviceType::cpu &&
         std::ranges::any_of(cards_on_bus(run), [&](const Card& gpu) {
           return gpu.reach == reach &&
                  (device.pci_address.empty() ? device.vendor_id == gpu.vendor_id
                                              : is_in_slot(device, gpu));
         });
}

}  // namespace

bool is_on_withheld_card(const Device& device, const Run& run) {
  return is_on_card_that_is(device, Reach::withheld, run);
}

bool is_measured_on_request(const Device& device, const Run& run) {
  return is_secondary(device) &&
         (device.type == DeviceType::cpu ||
          (!device.id_is_stable && is_on_card_that_is(device, Reach::reached, run)));
}

bool hides_broken_runtime(const Device& device, const Run& run) {
  return is_on_card_that_is(device, Reach::unreached, run) ||
         (is_secondary(device) && std::ranges::any_of(run.devices, [&](const DeviceRun& other) {
            return !is_secondary(other.device) && same_card(device, other.device, run.inventory) &&
                   (has_fault(other) || fell_back(other));
          }));
}

Unsupported advice_on_unsupported(const Device& device, const Run& run) {
  const BackendTraits& backend = traits_of(device.backend);
  if (!backend.is_secondary) return backend.unsupported(device, run);
  if (contains(run.scope.asked_backends, device.backend)) return {};
  return {true, fmt::format("none, unless you want it checked through {}; then upgrade its driver",
                            backend.title)};
}

}  // namespace flopcheck
