// One figure with every device and library on each case.
#pragma once

#include <string>

#include "bench/results/run.hpp"

namespace flopcheck {

// Empty unless there are two to set side by side.
std::string side_by_side_chart(const StoredRun& run);

}  // namespace flopcheck
