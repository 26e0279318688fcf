#pragma once

#include <vector>

#include "bench/model/run.hpp"

namespace flopcheck {

// The variables that make other programs use these devices, which share a driver. They only narrow
// what this process has inherited. `present` is a listing of the machine as it is now.
Properties selecting_variables(const std::vector<Device>& devices, const Run& present);

}  // namespace flopcheck
