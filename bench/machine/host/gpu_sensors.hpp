#pragma once

#include <string>

#include "bench/model/sample.hpp"

namespace flopcheck {

// As telemetry: the clock, power and temperature that amdgpu, i915 or xe give in sysfs for the GPU
// at this PCI address. Empty for any other driver.
Properties read_gpu_sensors(const std::string& address);

}  // namespace flopcheck
