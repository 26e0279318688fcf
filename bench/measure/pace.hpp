// Finds how many launches of a prepared case fill a slice.
#pragma once

#include "bench/measure/workers/clients.hpp"
#include "bench/workloads/suite.hpp"

namespace flopcheck {

struct Pace {
  uint32_t repeats;  // The launches that fill a slice.
  double launch_s;
  double slice_s;
};

// Runs the case until its pace is known. `expected_launch_s` is a guess, or 0.
Pace warm_up(WorkerClient& worker, double expected_launch_s, double slice_s = usual_slice_s);

// The same for a device that works apart from the host. A busy host does not shorten its slices,
// and they go on until their rate is steady, since its clock follows its load.
// `launch` runs so many launches.
Pace warm_up_gpu(const std::function<Sample(uint32_t)>& launch, double expected_launch_s,
                 double slice_s = usual_slice_s);

// Throws a Failure unless the sample's output was right.
void require_right(const Sample& sample);

// What the device reports while it runs the case.
Properties read_telemetry_under_load(WorkerClient& worker, const Pace& pace);

}  // namespace flopcheck
