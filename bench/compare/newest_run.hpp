// What `export`, `report`, `fleet` and `history` share: how a host stands, and their findings.
#pragma once

#include <span>

#include "bench/judge/catalog.hpp"
#include "bench/results/archive.hpp"

namespace flopcheck {

// The newest of a host's runs, which are given the oldest first, with its verdict. A device that an
// earlier one had and that has vanished is in it, with a finding and with each of its series
// failed.
StoredRun newest_run(const Archive& archive, std::span<const size_t> runs);

}  // namespace flopcheck
