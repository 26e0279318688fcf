#pragma once

#include "backends/opencl/doctor/facts.hpp"
#include "bench/results/stored_members.hpp"

namespace flopcheck {

STORED(IcdLoader, path, kind, default_folder, reads_filenames, loads)
STORED(Platform, name, version, devices, device_versions)
STORED_WITH(Attempt, Listing, driver, beside, platforms)
STORED(OpenClFacts, loader, icds, system_icds, opencl_sdks, listings, intel_runtime_version)

}  // namespace flopcheck
