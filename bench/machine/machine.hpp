#pragma once

#include "bench/model/machine.hpp"

namespace flopcheck {

// Everything that files and variables tell. It loads no driver; the checks add the rest.
Machine read_machine();

}  // namespace flopcheck
