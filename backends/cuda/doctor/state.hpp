// What the rules about NVIDIA's driver share.
#pragma once

#include <string>

#include "backends/cuda/doctor/cuda_errors.hpp"
#include "backends/cuda/doctor/versions.hpp"
#include "backends/cuda/doctor/visibility.hpp"
#include "bench/judge/catalog.hpp"
#include "bench/machine/cards/cards.hpp"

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

}  // namespace flopcheck
