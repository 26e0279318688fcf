// Each host's cards, and the order in which hosts need attention.
#include "bench/compare/fleet/stages.hpp"

#include <fmt/format.h>

#include "bench/base/turns.hpp"

namespace flopcheck {
namespace {

// What kind of problem a host has, from the mildest to the worst.
enum class Trouble { none, doubt, driver, slow, lost, missing, fault };

Trouble trouble_of(const FleetHost& host) {
  const auto has = [&](CardState state) { return contains(host.cards, state, &FleetCard::state); };
  if (!host.needs_attention()) return Trouble::none;
  if (host.state == HostState::missing) return Trouble::missing;
  if (has(CardState::faulty)) return Trouble::fault;
  if (has(CardState::lost)) return Trouble::lost;
  if (host.state == HostState::faulty) return Trouble::fault;
  if (has(CardState::slow)) return Trouble::slow;
  return host.state == HostState::inconclusive ? Trouble::doubt : Trouble::driver;
}

double lowest_speed(const FleetHost& host) {
  double lowest = HUGE_VAL;
  for (const FleetCard& card : host.cards) lowest = std::min(lowest, card.speed.value_or(HUGE_VAL));
  return lowest;
}

CardState state_in(const StoredRun& run, const DeviceRun& device) {
  const Claims claims = claims_of(run, device);
  const auto is_refuted = [&](Claim claim) { return claims[claim] == Standing::refuted; };
  if (is_refuted(Claim::right) || is_refuted(Claim::on_device)) return CardState::faulty;
  if (is_refuted(Claim::full_speed)) return CardState::slow;
  if (is_faulted(run, device)) return CardState::faulty;
  return claims.worst() == Standing::doubted ? CardState::doubted : CardState::fine;
}

// "cuda:3 at 0.61x", for the cards in this state.
std::string slow_cards_text(const FleetHost& host, CardState state) {
  Strings names;
  const FleetCard* worst = nullptr;
  for (const FleetCard& card : host.cards) {
    if (card.state != state) continue;
    names.push_back(card.name);
    if (worst == nullptr || card.speed.value_or(1) < worst->speed.value_or(1)) worst = &card;
  }
  if (worst == nullptr) return "";
  const std::string who = names.size() > 2 ? counted(names.size(), "card") : join(names, ", ");
  // A loss that a comparison finds in one case hardly moves the speed of the whole card.
  const double speed = worst->speed.value_or(1);
  if (speed > 0.95) return who + " slow";
  return fmt::format("{} {} {:.2f}x{}", who, names.size() > 1 ? "down to" : "at", speed,
                     worst->on_one_case ? " on a case" : "");
}

std::string lost_cards_text(const FleetHost& host) {
  size_t cards = 0, lost = 0;
  for (const FleetCard& card : host.cards) {
    if (!card.loss.empty()) return card.loss;
    if (card.is_cpu) continue;
    ++cards;
    lost += card.state == CardState::lost ? 1 : 0;
  }
  return lost == 0 ? "" : fmt::format("lost {} of {}", lost, counted(cards, "card"));
}

}  // namespace

std::vector<FleetCard> fleet_cards_of(const StoredRun& run, const std::vector<Finding>& findings) {
  std::vector<FleetCard> cards;
  std::map<const Card*, size_t> places;
  for (const DeviceRun& device : run.measured.devices) {
    if (device.placeholder) continue;
    const Device& own = device.device;
    const Card* card = find_card(run.judgement.cards, own.id);
    const auto [place, is_new] = places.try_emplace(card, cards.size());
    // The instances of a card under MIG are devices of one backend.
    if (is_new || card == nullptr || cards[place->second].id.starts_with(own.backend + ":")) {
      cards.push_back(
          {own.id, short_name(own), state_in(run, device), own.type == DeviceType::cpu});
    } else {
      cards[place->second].other_ids.push_back(own.id);
    }
  }
  for (const Finding& finding : findings) {
    const Subject& subject = finding.subject;
    if (finding.claim != Claim::present || standing_of(finding) < Standing::doubted ||
        (subject.kind != Subject::device && subject.kind != Subject::card))
      continue;
    const auto known = std::ranges::find(cards, subject.name, &FleetCard::id);
    const bool is_counted =
        subject.kind == Subject::card && has_finding(findings, "device-vanished");
    if (known != cards.end()) {
      known->state = CardState::lost;
    } else if (!is_counted) {
      cards.push_back({.id = subject.name,

                       .state = CardState::lost,
                       .loss = subject.kind == Subject::card ? finding.summary : ""});
    }
  }
  return cards;
}

void add_card_speeds(Fleet& fleet) {
  for (const HardwareGroup& group : fleet.groups) {
    for (const FleetDevice& device : group.devices) {
      FleetHost& host = fleet.hosts[device.host];
      FleetCard& card = *std::ranges::find_if(host.cards, [&](const FleetCard& one) {
        return one.id == device.id || contains(one.other_ids, device.id);
      });
      for (const auto ratio : {device.to_group, device.to_baseline}) {
        if (ratio) card.speed = std::min(card.speed.value_or(HUGE_VAL), *ratio);
      }
      if (device.slowest_case < (1 - own_case_loss) * card.speed.value_or(1)) {
        card.speed = device.slowest_case;
        card.on_one_case = true;
      }
      if (device.slow) {
        card.state =
            std::max(card.state, is_slow_with_driver(device, group) ? CardState::slow_with_driver
                                                                    : CardState::slow);
      }
      if (group.of_cards || !host.has_cards())
        add_once(host.driver_versions, device.driver_version);
    }
  }
}

std::vector<const NamedHost*> hosts_worst_first(const Fleet& fleet) {
  std::vector<const NamedHost*> hosts;
  hosts.reserve(fleet.hosts.size());
  for (const NamedHost& host : fleet.hosts) hosts.push_back(&host);
  std::ranges::stable_sort(hosts, std::greater(), [](const NamedHost* host) {
    return std::pair(trouble_of(host->second), -lowest_speed(host->second));
  });
  return hosts;
}

std::vector<const NamedHost*> outlying_hosts(const Fleet& fleet, size_t most, bool with_drivers) {
  std::vector<const NamedHost*> hosts = hosts_worst_first(fleet);
  std::erase_if(hosts, [&](const NamedHost* host) {
    const Trouble trouble = trouble_of(host->second);
    return trouble == Trouble::none || (trouble == Trouble::driver && !with_drivers);
  });
  return taking_turns(hosts, most, [](const NamedHost* host) { return trouble_of(host->second); });
}

std::string host_remark(const FleetHost& host) {
  if (host.state == HostState::missing) return "it has no run";
  const std::string lost = lost_cards_text(host);
  const std::string with_driver = slow_cards_text(host, CardState::slow_with_driver);
  const bool needs_words =
      lost.empty() || contains(host.cards, CardState::faulty, &FleetCard::state);
  Strings parts = {needs_words ? host.problem : "", lost, slow_cards_text(host, CardState::slow),
                   with_driver.empty() ? "" : with_driver + ", like its driver's other hosts"};
  std::erase(parts, "");
  return parts.empty() ? join(host.findings, ", ") : join(parts, "; ");
}

}  // namespace flopcheck
