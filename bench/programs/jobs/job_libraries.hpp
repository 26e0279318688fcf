#pragma once

#include "bench/programs/jobs/job.hpp"

namespace flopcheck {

// Adds what it says of the process that it has loaded this file.
void note_library(const std::string& path, JobProcess& process);

}  // namespace flopcheck
