// What surrounds a run and can change its numbers.
#pragma once

#include "bench/model/sample.hpp"
#include "bench/model/text.hpp"

namespace flopcheck {

// The kernel, the CPUs, and the environment variables that steer drivers and libraries.
Properties describe_environment();

// The backends whose kernel driver is loaded and not withheld from this process.
Strings backends_with_hardware();

}  // namespace flopcheck
