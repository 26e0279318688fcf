// The words for an enumeration's values, as they stand in files and in JSON. Each enumeration
// defines names_of() beside itself, with one word for each value.
#pragma once

#include "bench/base/text.hpp"

namespace flopcheck {

template <typename Enum>
std::string name_of(Enum value) {
  return names_of(value).at(static_cast<size_t>(value));
}

// Ignores case.
template <typename Enum>
std::optional<Enum> enum_named(std::string_view name) {
  constexpr auto names = names_of(Enum{});
  for (size_t index = 0; index < names.size(); ++index) {
    if (same_word(name, names[index])) return static_cast<Enum>(index);
  }
  return std::nullopt;
}

}  // namespace flopcheck
