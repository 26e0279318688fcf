// The probes. Each has one size, and computes numbers that must come out exactly.
#pragma once

#include "bench/workloads/workload.hpp"

namespace flopcheck::probes {

// The size counts 2^20 multiply-adds.
Plan fma_plan(const Shape& shape, const Schedule& schedule, const DeviceClaims& device);
Plan fma_library_plan(const Case& what, const DeviceClaims& device);

// The size is in MiB.
Plan memory_plan(const Shape& shape, const Schedule& schedule, const DeviceClaims& device);
Plan upload_plan(const Shape& shape, const Schedule& schedule, const DeviceClaims& device);
Plan download_plan(const Shape& shape, const Schedule& schedule, const DeviceClaims& device);

// The size counts groups.
Plan launch_plan(const Shape& shape, const Schedule& schedule, const DeviceClaims& device);

// Holds the output to the values that the plan's last buffer gives.
Checker exact_checker(const Plan& plan);

}  // namespace flopcheck::probes
