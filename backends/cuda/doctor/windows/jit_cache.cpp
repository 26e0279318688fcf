#include "backends/cuda/doctor/facts.hpp"

namespace flopcheck {

std::string unwritable_jit_cache() {
  return "";
}

}  // namespace flopcheck
