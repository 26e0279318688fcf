// The GPU makers' lists of visible cards.
#pragma once

#include "bench/results/run.hpp"

namespace flopcheck {

inline const std::string nvidia_list = "CUDA_VISIBLE_DEVICES";
inline const std::string hip_list = "HIP_VISIBLE_DEVICES";

// The variable that chooses among its driver's GPUs; empty if there is none.
std::string list_of(const Device& device, const Facts& present);

// What shows a program these cards of one list, in this order, and no others. They are among those
// that this process sees.
Properties showing_only(const std::vector<Device>& cards, const Facts& present);

// "0,1,2"
std::string first_places(size_t count);

// The inherited variable that keeps ROCm's programs from a card that OpenCL lists; or an empty
// text.
std::string list_that_withholds(const Device& device, const Facts& present);

}  // namespace flopcheck
