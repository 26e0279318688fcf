// GPUs that are kept from this process on purpose.
#pragma once

#include "bench/machine/cards/cards.hpp"

namespace flopcheck {

// Empty if nothing shows that it is.
std::string why_withheld(const Card& gpu, const Facts& run);

inline constexpr const char* not_in_container = "it was not passed into this container";

inline std::string denied_by_control_group(const Node& node) {
  return "this process's control group does not allow " + node.path;
}

}  // namespace flopcheck
