// Where a noisy sequence moved from one level to another.
#pragma once

#include "bench/base/statistics.hpp"

namespace flopcheck {

// A level must hold for this many values, so one or two odd ones are no step.
inline constexpr size_t min_level_length = 3;

// The standard deviation around the levels, which the steps themselves hardly change.
double noise_of(const Numbers& values);

// The index of the first value after each step that is at least `min_size` and beyond noise. The
// chance of a false one is shared by `sequences` such calls.
std::vector<size_t> find_steps(const Numbers& values, double noise, double min_size,
                               size_t sequences);

}  // namespace flopcheck
