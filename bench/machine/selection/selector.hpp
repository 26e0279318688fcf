#pragma once

#include <vector>

#include "bench/results/run.hpp"

namespace flopcheck {

struct Selection {
  Properties variables;
  Strings notices;  // One for each GPU that they hide, and for each that they must leave in sight.
};

// What makes other programs use the winners, which share a driver. It only narrows what this
// process has inherited, and it hides no GPU that was not judged, since a program would then fall
// back to the CPU. `present` is a listing of the machine as it is now, `judged` the run that was
// ranked, `patterns` those of --device, and `busy` the ids of the GPUs that other programs have.
Selection select_winners(const std::vector<Device>& winners, const Run& present, const Run& judged,
                         const Strings& patterns, const Strings& busy);

}  // namespace flopcheck
