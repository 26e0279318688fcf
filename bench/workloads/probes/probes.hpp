// The probes. Each has one size, and computes numbers that must come out exactly.
#pragma once

#include "bench/workloads/plan.hpp"
#include "bench/workloads/schedule.hpp"

namespace flopcheck::probes {

// The size counts 2^20 multiply-adds.
Plan fma_packed_plan(const Case& what, const Schedule& schedule, const DeviceClaims& device);
Plan fma_tiled_plan(const Case& what, const Schedule& schedule, const DeviceClaims& device);
Plan fma_library_plan(const Case& what, const DeviceClaims& device);
Plan mma_plan(const Case& what, const Schedule& schedule, const DeviceClaims& device);

// The size is in MiB.
Plan memory_packed_plan(const Case& what, const Schedule& schedule, const DeviceClaims& device);
Plan memory_tiled_plan(const Case& what, const Schedule& schedule, const DeviceClaims& device);
Plan upload_plan(const Case& what, const Schedule& schedule, const DeviceClaims& device);
Plan download_plan(const Case& what, const Schedule& schedule, const DeviceClaims& device);

// The size counts groups.
Plan launch_plan(const Case& what, const Schedule& schedule, const DeviceClaims& device);

}  // namespace flopcheck::probes
