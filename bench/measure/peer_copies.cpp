#include "bench/measure/peer_copies.hpp"

#include <fmt/format.h>

namespace flopcheck {

void PeerCopies::take(const Target& target, int round, const Properties& telemetry) {
  Copies taken{round};
  for (const auto& [name, value] : telemetry) {
    const Strings cards = split(name, " ");
    const Strings words = split(value, " ");
    if (cards.size() != 3 || cards[0] != "copy" || words.size() < 2) continue;
    const Outcome outcome = outcome_named(words[0]);
    const bool ok = outcome == Outcome::ok;
    taken.pairs.push_back({cards[1], cards[2], outcome, parse_number(words[1]).value_or(0),
                           join({words.begin() + (ok ? 2 : 1), words.end()}, " ")});
    const auto code = telemetry.find("code " + cards[1] + " " + cards[2]);
    const Strings call = code == telemetry.end() ? Strings() : split(code->second, " ");
    if (call.size() == 2)
      taken.pairs.back().failure = {target.device.backend, call[0],
                                    static_cast<int>(parse_number(call[1]).value_or(0))};
  }
  if (!taken.pairs.empty()) copies_[key_of(target)] = taken;
}

void PeerCopies::add_round(const Target& target, const TimerCheck& timer, Result& row) const {
  const std::string& own = target.device.pci_address;
  const std::vector<PeerCopy>& copies = copies_.at(key_of(target)).pairs;
  std::map<std::string, int> faults;
  for (const PeerCopy& copy : copies) {
    for (const std::string& card : {copy.from, copy.to})
      faults[card] += is_fault(copy.outcome) ? 1 : 0;
  }
  const auto is_measured = [&](const std::string& address) {
    return std::ranges::any_of(targets_, [&](const Target& other) {
      return key_of(other) == key_of(target) && other.device.pci_address == address;
    });
  };
  Numbers rates;
  Strings failures;
  row.outcome = Outcome::unsupported;
  row.detail = "it was not tried again, after it had hung or crashed on another GPU";
  for (const PeerCopy& copy : copies) {
    // One bad card makes all its copies fail, so blame the card with more failures.
    const bool blames_target =
        is_measured(copy.to) && (faults[copy.to] > faults[copy.from] || !is_measured(copy.from));
    const std::string& blamed = blames_target ? copy.to : copy.from;
    if (is_fault(copy.outcome) && blamed == own) {
      if (failures.empty()) row.outcome = copy.outcome;
      if (row.failure.api.empty()) row.failure = copy.failure;
      failures.push_back(fmt::format("the copy from {} to {} {}", copy.from, copy.to, copy.words));
    } else if (copy.from == own && copy.outcome == Outcome::ok && timer.is_wrong()) {
      row.detail = "its copies have no speed, because this GPU reports false times";
    } else if (copy.from == own && copy.outcome == Outcome::ok && copy.gb_s > 0) {
      rates.push_back(copy.gb_s);
      // The best of the rounds: noise only slows.
      const std::string key = peer_rate_key + copy.to;
      row.telemetry[key] = fmt::format("{:.4g}", std::max(copy.gb_s, reading(row, key)));
      row.telemetry[peer_link_key + copy.to] = copy.words;
    } else if (copy.from == own) {
      row.detail = fmt::format("the copy to {} {}", copy.to, copy.words);
    }
  }
  if (!failures.empty()) {
    row.detail = some_of(failures, 2);
  } else if (!rates.empty() || !row.rounds.empty()) {
    row.outcome = Outcome::ok;
    row.detail.clear();
    row.unit = Unit::gigabytes_per_s;
    if (!rates.empty()) row.rounds.push_back(round_of({std::ranges::min(rates)}));
  }
}

}  // namespace flopcheck
