// One round of one case: slices, alone or in alternation with those of a reference.
#pragma once

#include "bench/measure/cpu_reference.hpp"

namespace flopcheck {

// A case that is prepared and warmed up in a worker, and the row that its round goes into.
struct ReadyCase {
  WorkerClient& worker;
  Pace pace;
  DeviceRun& device;
  Result& result;
};

// Adds one round to the row, or throws a Failure. `reference` is null unless the device computes on
// the CPU.
void measure_round(const ReadyCase& ready, CpuReference* reference, int slices);

// One round of a plugin's check that gives a time. The check must have run once in this worker: the
// first call pays for whatever the cases before it have not loaded, and an extra round has none.
Round time_check(WorkerClient& worker, const std::string& name, int slices);

struct SideFailure {
  const Result* row;
  Failure failure;
};

// Adds one round to each row, with those of `as_is` as the reference of the candidate's, unless one
// of them fails.
std::optional<SideFailure> measure_pair(const ReadyCase& as_is, const ReadyCase& candidate,
                                        const Reference& reference, int slices);

}  // namespace flopcheck
