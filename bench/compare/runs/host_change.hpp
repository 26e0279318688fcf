// What became of the host itself, which dividing by the CPU reference would hide.
#pragma once

#include <optional>

#include "bench/results/run.hpp"

namespace flopcheck {

struct HostChange {
  std::optional<double> ratio;  // Of its speed, if both runs measured that in the same way.
  std::optional<Finding> finding;
};

HostChange compare_hosts(const StoredRun& before, const StoredRun& after);

}  // namespace flopcheck
