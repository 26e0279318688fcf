// What one process holds of GPUs, from its folder in /proc.
#pragma once

#include "bench/programs/jobs/job.hpp"

namespace flopcheck {

// Adds its device files, its drivers' counters and what its libraries say.
void read_gpu_handles(const std::string& folder, JobProcess& process);
// Only the device files that it has open, and their counters. Gives whether they may be listed.
bool read_open_nodes(const std::string& folder, JobProcess& process);
// Its shared libraries and device files.
Strings mapped_files(const std::string& folder);

}  // namespace flopcheck
