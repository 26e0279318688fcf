#pragma once

#include "bench/model/machine.hpp"

namespace flopcheck {

Limits read_limits();

}  // namespace flopcheck
