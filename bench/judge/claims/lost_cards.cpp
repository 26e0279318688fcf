#include "bench/judge/claims/claims.hpp"

#include <fmt/format.h>

#include "bench/machine/cards/cards.hpp"
#include "bench/machine/identity.hpp"
#include "bench/machine/queries.hpp"

namespace flopcheck {
namespace {

using Remembered = std::vector<RememberedCard>;

const std::string in_container = "a container";
const std::string in_job = "a job";

// All that can hide a card from the drivers. None of it hides a card from the bus.
Strings restrictions_of(const Run& run, const std::string& backend) {
  Strings all;
  // A backend with masks of its own heeds no others.
  const bool has_own = !component_named(backend).variables.masks.empty();
  for (const Component& one : components()) {
    if (!has_own || one.name == backend) append(all, settings(run, one.variables.masks));
  }
  if (!run.machine.host.container.empty()) all.push_back(in_container);
  if (!run.machine.host.job.empty()) all.push_back(in_job);
  return all;
}

RememberedCard remembered(const Card& card, const Run& run) {
  const Component& backend = first_backend_for(card.vendor_id);
  RememberedCard own{card.vendor_id, card.device_id,
                     model_of({{.name = backend.backend.model_name(card, run)}}),
                     std::string(backend.name)};
  const std::vector<Device> devices = devices_of(run.inventory);
  const auto first = card.devices.empty()
                         ? devices.end()
                         : std::ranges::find(devices, card.devices.front(), &Device::id);
  if (first != devices.end() && own.model.empty()) own.model = model_of(*first);
  if (first != devices.end() && card.source == CardSource::device) own.backend = first->backend;
  if (card.device_id == 0) own.restrictions = restrictions_of(run, own.backend);
  return own;
}

// A device without a known card may be software, or one of the bus's cards under another driver.
bool is_physical(const Card& card, const Run& run) {
  if (card.source == CardSource::kept_run) return false;
  if (card.source != CardSource::device) return card.reach != Reach::needless;
  return !card.is_cpu && !contains(known_cards(run), card.vendor_id, &Card::vendor_id) &&
         std::ranges::any_of(run.devices, [&](const DeviceRun& device) {
           return contains(card.devices, device.device.id) && device.runs_on == RunsOn::device;
         });
}

using SameModel = bool (*)(const RememberedCard&, const RememberedCard&);

// The surest first. The last is for two sightings that have nothing else to be compared by.
constexpr SameModel ways_to_match[] = {
    [](const RememberedCard& one, const RememberedCard& other) {
      return one.device_id != 0 && one.device_id == other.device_id &&
             one.vendor_id == other.vendor_id;
    },
    [](const RememberedCard& one, const RememberedCard& other) {
      return !one.model.empty() && one.model == other.model;
    },
    [](const RememberedCard& one, const RememberedCard& other) {
      const bool same_maker =
          one.vendor_id == 0 ? one.backend == other.backend : one.vendor_id == other.vendor_id;
      // Two drivers of one card may name it differently.
      return same_maker && (one.device_id == 0 || other.device_id == 0) &&
             (one.model.empty() || other.model.empty() || one.backend != other.backend ||
              one.device_id != other.device_id);
    }};

// The earlier cards that no present one stands for.
Remembered unmatched(const Run& run) {
  Remembered earlier = run.facts.earlier_cards;
  Remembered present;
  for (const Card& card : run.cards) {
    if (!card.is_cpu && card.source != CardSource::kept_run && !earlier.empty())
      present.push_back(remembered(card, run));
  }
  for (const SameModel same_model : ways_to_match) {
    for (auto old = earlier.begin(); old != earlier.end();) {
      const auto match = std::ranges::find_if(
          present, [&](const RememberedCard& now) { return same_model(*old, now); });
      old = match == present.end() ? std::next(old) : earlier.erase(old);
      if (match != present.end()) present.erase(match);
    }
  }
  return earlier;
}

bool would_be_seen(const RememberedCard& card, const Run& run) {
  const Backend* backend = find_backend(run.inventory, card.backend);
  if (backend != nullptr && backend->state == PluginState::not_asked) return false;
  const HostFacts& host = run.machine.host;
  if (card.device_id != 0) return !host.wsl && !contains(host.unreadable, "/sys/bus/pci/devices");
  // Only a driver can show it. One that fails has its own finding.
  if (backend != nullptr && (lacks_plugin(*backend) || was_blocked(*backend) ||
                             std::ranges::any_of(backend->drivers, is_fault, &Driver::outcome)))
    return false;
  return std::ranges::all_of(
      restrictions_of(run, card.backend),
      [&](const std::string& restriction) { return contains(card.restrictions, restriction); });
}

}  // namespace

std::vector<Card> lost_cards(const Run& run) {
  std::vector<Card> lost;
  for (const RememberedCard& old : unmatched(run)) {
    if (!would_be_seen(old, run)) continue;
    Card& card = lost.emplace_back();
    card.name = old.model.empty()
                    ? fmt::format("PCI id {:04x}:{:04x}", old.vendor_id, old.device_id)
                    : old.model;
    card.source = CardSource::kept_run;
  }
  return lost;
}

Remembered cards_to_remember(const Run& run, const std::vector<Finding>& findings) {
  const bool accepted = std::ranges::any_of(findings, [](const Finding& finding) {
    return finding.ignored && (finding.code == "card-missing" || finding.code == "device-vanished");
  });
  Remembered cards;
  for (const Card& card : run.cards) {
    if (is_physical(card, run)) cards.push_back(remembered(card, run));
  }
  for (const RememberedCard& card : unmatched(run)) {
    if (!accepted || !would_be_seen(card, run)) cards.push_back(card);
  }
  // A card that is listed and was not measured this time is no less physical than before.
  for (const Card& card : run.cards) {
    if (card.source != CardSource::device || card.is_cpu || is_physical(card, run)) continue;
    const RememberedCard own = remembered(card, run);
    if (std::ranges::count(cards, own.model, &RememberedCard::model) <
        std::ranges::count(run.facts.earlier_cards, own.model, &RememberedCard::model))
      cards.push_back(own);
  }
  return cards;
}

Remembered cards_remembered_by(const StoredRun& run) {
  if (run.judgement.remembered_cards) return *run.judgement.remembered_cards;
  // Release 0.1.0 kept only the devices that it measured, and not their surroundings.
  std::vector<Card> measured = run.judgement.cards;
  add_cards_of_devices(run.measured, measured);
  Remembered cards;
  for (const Card& card : measured) {
    const auto device = std::ranges::find_if(run.measured.devices, [&](const DeviceRun& one) {
      return contains(card.devices, one.device.id) && one.runs_on == RunsOn::device;
    });
    if (device != run.measured.devices.end())
      cards.push_back(
          {0, 0, model_of(device->device), device->device.backend, {in_container, in_job}});
  }
  return cards;
}

}  // namespace flopcheck
