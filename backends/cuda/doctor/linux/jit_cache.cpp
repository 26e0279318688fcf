#include <unistd.h>

#include "backends/cuda/doctor/facts.hpp"
#include "bench/os/files.hpp"

namespace flopcheck {

// The driver creates the folder, so the nearest one that exists decides.
std::string unwritable_jit_cache() {
  std::string cache = environment_text("CUDA_CACHE_PATH");
  if (cache.empty()) cache = environment_text("HOME") + "/.nv/ComputeCache";
  const std::string nearest = nearest_existing(cache);
  return is_folder(nearest) && access(nearest.c_str(), W_OK) == 0 ? "" : cache;
}

}  // namespace flopcheck
