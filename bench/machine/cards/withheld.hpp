// GPUs that are kept from this process on purpose.
#pragma once

#include "bench/machine/cards/cards.hpp"

namespace flopcheck {

// Empty if nothing shows that it is.
std::string why_withheld(const Card& gpu, const Facts& run);

// Any of /dev/nvidia0, /dev/nvidia1 and so on.
bool has_nvidia_gpu_node(const Facts& run);

}  // namespace flopcheck
