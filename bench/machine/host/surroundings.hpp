#pragma once

#include "bench/model/machine.hpp"

namespace flopcheck {

// The host and its bus. Each system has its own code for this.
Machine read_system();

// Our process ids are the ones that the kernel's drivers give.
bool has_host_process_ids();

}  // namespace flopcheck
