// Sets a card's temperatures against the limits that its driver states. Each function gives the
// reading in words, or an empty text.
#pragma once

#include "bench/base/text.hpp"

namespace flopcheck {

// The hardware slows the card or shuts it down, so the load must stop.
std::string at_temperature_limit(const Properties& state);

// The chip or its memory is hotter than it is meant to work at.
std::string over_working_temperature(const Properties& state);

}  // namespace flopcheck
