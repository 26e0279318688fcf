// Stores a component's facts in the file of `doctor --save`, as members of its object "machine".
#pragma once

#include "bench/results/stored_members.hpp"

namespace flopcheck {

template <typename Part>
void store_part(const Facts& facts, RawJson& file, const Cleaner& clean) {
  store(file["machine"], part_of<Part>(facts), &clean);
}

template <typename Part>
void load_part(const RawJson& file, Facts& facts) {
  load(file.at("machine"), "machine", edit_part<Part>(facts));
}

}  // namespace flopcheck
