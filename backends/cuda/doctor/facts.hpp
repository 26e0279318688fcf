// What starting CUDA gives.
// Users store these values with `doctor --save`, so a stored name keeps its meaning.
#pragma once

#include "bench/vendors/nvidia/facts.hpp"

namespace flopcheck {

inline const Subject cuda_subject(Subject::backend, "cuda");

// As cuDeviceGetAttribute numbers the compute modes.
inline constexpr int mode_prohibited = 2;
inline constexpr int mode_exclusive = 3;

struct CudaFacts {
  NvidiaStart start;        // Of libcuda.so.1.
  NvidiaStart unversioned;  // Of libcuda.so, where that is another file.
  NvidiaStart unmasked;     // Without CUDA_VISIBLE_DEVICES.
  std::string unwritable_jit_cache;
};

inline const CudaFacts& cuda_facts(const Facts& facts) {
  return part_of<CudaFacts>(facts);
}

inline const NvidiaStart& cuda_start(const Facts& facts) {
  return cuda_facts(facts).start;
}

// The folder in which the driver keeps what it compiles, if that cannot be written.
std::string unwritable_jit_cache();

}  // namespace flopcheck
