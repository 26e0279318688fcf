#pragma once

#include <algorithm>
#include <map>
#include <vector>

namespace flopcheck {

// Up to `most` of the items, in their order. Their kinds take turns, so that the first of each kind
// is kept before the second of any.
template <typename Item, typename KindOf>
std::vector<Item> taking_turns(const std::vector<Item>& items, size_t most, const KindOf& kind_of) {
  std::map<decltype(kind_of(items.front())), size_t> taken;
  std::vector<std::pair<size_t, size_t>> turns;
  turns.reserve(items.size());
  for (size_t index = 0; index < items.size(); ++index)
    turns.emplace_back(taken[kind_of(items[index])]++, index);
  std::ranges::sort(turns);
  turns.resize(std::min(turns.size(), most));
  std::ranges::sort(turns, {}, [](const auto& turn) { return turn.second; });
  std::vector<Item> kept;
  kept.reserve(turns.size());
  for (const auto& turn : turns) kept.push_back(items[turn.second]);
  return kept;
}

}  // namespace flopcheck
