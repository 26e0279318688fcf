// What the files of CUDA's component share.
#pragma once

#include "backends/cuda/doctor/visible_devices.hpp"
#include "bench/component/component.hpp"
#include "bench/vendors/nvidia/facts.hpp"

namespace flopcheck {

// CUDA lists no GPU, although there is one for this process or cuInit gave an error of its own.
bool cuda_is_down(const Run& run);

// libcuda.so.1 is nowhere on the search path, or is the empty file that a saved container leaves.
bool cuda_library_is_missing(const Run& run);

// What starting CUDA gave, in words.
std::string cuda_start_text(const NvidiaStart& start);

// The release of the libcuda.so.1 in use; empty if its name does not tell.
std::string cuda_library_release(const Run& run);

// A cause that keeps CUDA from starting, with what the start gave as its last evidence.
Diagnosis stops_cuda(const Run& run, const std::string& summary, const std::string& evidence);

// A program that could use CUDA must not take a GPU that `pick` did not choose.
void hide_from_cuda(Selector& selector);

// CUDA_VISIBLE_DEVICES against the best known list of GPUs; nothing if it is not set.
std::optional<VisibleDevices> cuda_mask(const Facts& facts);

// The best known list of GPUs, whatever the variable hides.
std::vector<NvidiaGpu> unmasked_gpus(const Facts& facts);

// Any of /dev/nvidia0, /dev/nvidia1 and so on.
bool has_nvidia_gpu_node(const Facts& facts);

// Empty if nothing shows that the card is kept from this process on purpose.
std::string why_withheld_from_cuda(const Card& gpu, const Facts& facts);

void read_cuda(Facts& facts, const LibrarySearch& search);
void check_cuda(DriverChecks& checks, Facts& facts, CheckStep step);
// Fills in each start's failure from its status, which is all that a driver check reports.
void add_start_failures(Facts& facts);

}  // namespace flopcheck
