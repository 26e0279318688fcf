#include "bench/machine/selection/selector.hpp"

#include <fmt/format.h>
#include "bench/machine/cards/cards.hpp"
#include "bench/machine/cards/secondary.hpp"
#include "bench/machine/identity.hpp"
#include "bench/machine/selection/card_lists.hpp"

namespace flopcheck {

Selector::Selector(const std::vector<Device>& its_winners, const Run& its_present,
                   const Run& judged, const Strings& patterns, const Strings& busy)
    : winners(its_winners),
      present(its_present),
      judged_(judged),
      patterns_(patterns),
      busy_(busy) {
  for (const Device& device : devices_of(present.inventory)) {
    const auto is_it = [&](const Device& winner) { return is_same(winner, device); };
    if (device.type != DeviceType::cpu && std::ranges::none_of(winners, is_it))
      (is_secondary(device) ? secondary_others : others).push_back(device);
  }
  Strings ids;
  for (const Device& winner : winners) {
    cards.push_back(as_first_listed(winner));
    ids.push_back(winner.id);
  }
  selection.variables["FLOPCHECK_DEVICE"] = join(ids, ",");
  if (const std::string list = list_of(cards.front(), present); !list.empty())
    narrow_own_list(list);
  for (const Component& component : components()) component.backend.select(*this);
}

bool Selector::may_hide(const Device& gpu, bool gets_another) const {
  if (is_busy(gpu)) return gets_another;
  const auto means = [&](const std::string& pattern) { return matches(gpu, pattern); };
  if (gets_another && !patterns_.empty() && std::ranges::none_of(patterns_, means)) return true;
  return std::ranges::any_of(judged_.devices, [&](const DeviceRun& run) {
    if (!is_same(gpu, run.device)) return false;
    if (!gpu.unsupported.empty())
      return advice_on_unsupported(gpu, judged_).may_skip ||
             (run.device.id != gpu.id && run.verified);
    return run.verified || has_fault(run) || gets_another;
  });
}

bool Selector::gets_another_than(const Device& gpu) const {
  return winners.front().type != DeviceType::cpu || (!patterns_.empty() && !is_busy(gpu));
}

void Selector::tell(const Device& gpu, const std::string& what) {
  if (std::ranges::any_of(told_, [&](const Device& other) { return is_same(gpu, other); })) return;
  told_.push_back(gpu);
  selection.notices.push_back(fmt::format("{} (\"{}\") {}", gpu.id, gpu.name, what));
}

void Selector::tell_hidden(const Device& gpu, const std::string& variable) {
  tell(gpu, "was not chosen, so " + variable + " hides it from the program");
}

void Selector::tell_kept(const Device& gpu) {
  if (is_busy(gpu)) return tell(gpu, "is busy, and the program still sees it");
  tell(gpu, "was not judged, so the program still sees it" +
                (gpu.unsupported.empty() ? "" : ": " + gpu.unsupported));
}

bool Selector::add_kept(const std::string& list, std::vector<Device>& shown) {
  const bool gets_another = !shown.empty();
  bool hides = false;
  for (const Device& gpu : others) {
    if (list_of(gpu, present) != list) continue;
    const auto is_it = [&](const Device& other) { return is_same(gpu, other); };
    if (may_hide(gpu, gets_another)) {
      hides = true;
      tell_hidden(gpu, list);
    } else if (std::ranges::none_of(shown, is_it)) {
      shown.push_back(gpu);
      tell_kept(gpu);
    }
  }
  return hides;
}

bool Selector::is_same(const Device& one, const Device& other) const {
  return one.id == other.id || same_card(one, other, present.inventory);
}

Device Selector::as_first_listed(const Device& winner) const {
  for (const Device& device : devices_of(present.inventory)) {
    if (is_secondary(winner) && is_same(winner, device)) return device;
  }
  return winner;
}

bool Selector::is_busy(const Device& gpu) const {
  return std::ranges::any_of(devices_of(present.inventory), [&](const Device& other) {
    return contains(busy_, other.id) && is_same(gpu, other);
  });
}

void Selector::narrow_own_list(const std::string& list) {
  std::vector<Device> shown = cards;
  const auto is_nvidia = [&](const Device& gpu) { return list_of(gpu, present) == nvidia_list; };
  const bool hides = add_kept(list, shown) || (is_secondary(cards.front()) &&
                                               std::ranges::any_of(secondary_others, is_nvidia));
  const bool come_first = std::ranges::all_of(
      cards, [&](const Device& card) { return card.index_in_driver < cards.size(); });
  if (list != nvidia_list || hides || !come_first)
    selection.variables.merge(showing_only(shown, present));
}

}  // namespace flopcheck
