#pragma once

#include <vector>

#include "bench/model/machine.hpp"

namespace flopcheck {

// The device files of GPUs, each opened and closed again: a mode says nothing of ACLs or cgroups.
// It calls into kernel drivers and can hang, so only a driver check calls it.
std::vector<Node> try_gpu_nodes();

}  // namespace flopcheck
