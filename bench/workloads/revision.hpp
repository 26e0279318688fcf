// What a row's `kernel_rev` stands for: the kernels, schedule and plan that it ran, and no others.
#pragma once

#include "bench/workloads/workload.hpp"

namespace flopcheck {

// A hash of the kernels that the workload launches under this schedule, without comments and
// layout, of the schedule's parameters, and of the plans that it makes for its sample shapes on
// fixed devices. Empty if the workload cannot run under this schedule.
std::string fingerprint(const Workload& workload, const Schedule& schedule);

// The name that kernels/revisions.txt gives that fingerprint, or else one made from it.
std::string kernel_rev(const Workload& workload, const Schedule& schedule);

}  // namespace flopcheck
