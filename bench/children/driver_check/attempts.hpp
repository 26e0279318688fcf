// A component's driver_check.cpp defines FOLDER_check(), which answers that component's requests.
#pragma once

#include "bench/results/stored.hpp"

namespace flopcheck {

// Nothing for a request that is not its own.
using Reply = std::optional<RawJson>;

Affinity try_affinity();

}  // namespace flopcheck
