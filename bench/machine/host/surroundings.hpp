#pragma once

#include "bench/model/machine.hpp"

namespace flopcheck {

// The kernel, and the container, job or limits that this process lives in.
HostFacts describe_host();

// Our process ids are the ones that the kernel's drivers give.
bool has_host_process_ids();

}  // namespace flopcheck
