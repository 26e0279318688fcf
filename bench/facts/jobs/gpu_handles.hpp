// What one process holds of GPUs, from its folder in /proc.
#pragma once

#include "bench/model/job.hpp"

namespace flopcheck {

// Adds its device files, its drivers' counters and what its libraries say.
void read_gpu_handles(const std::string& folder, JobProcess& process);
// Its shared libraries and device files.
Strings mapped_files(const std::string& folder);

// ROCm's work is missing from those counters, so only the whole card can be asked.
std::vector<CardUse> read_rocm_use(const std::vector<JobProcess>& processes);

}  // namespace flopcheck
