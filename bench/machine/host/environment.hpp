// What surrounds a run and can change its numbers.
#pragma once

#include "bench/base/text.hpp"
#include "bench/model/sample.hpp"

namespace flopcheck {

// The kernel, the CPUs, and the environment variables that steer drivers and libraries.
Properties describe_environment();

// Those variables as they are, and the others that decide which files a program loads.
Properties diagnostic_variables();

}  // namespace flopcheck
