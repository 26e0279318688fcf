// Which of NVIDIA's GPUs this process is meant to see.
#pragma once

#include "backends/cuda/doctor/facts.hpp"
#include "backends/cuda/doctor/visible_devices.hpp"

namespace flopcheck {

// CUDA_VISIBLE_DEVICES against the best known list of GPUs; nothing if it is not set.
std::optional<VisibleDevices> cuda_mask(const Facts& run);

// That list.
std::vector<NvidiaGpu> unmasked_gpus(const Facts& run);

// Any of /dev/nvidia0, /dev/nvidia1 and so on.
bool has_nvidia_gpu_node(const Facts& run);

// Empty if nothing shows that the card is kept from this process on purpose.
std::string why_withheld_from_cuda(const Card& gpu, const Facts& run);

}  // namespace flopcheck
