#include <numeric>

#include "bench/children/driver_check/attempts.hpp"
#include "bench/os/host.hpp"
#include "bench/os/shared_library.hpp"

namespace flopcheck {

Affinity try_affinity() {
  const auto allowed = [] { return static_cast<unsigned>(allowed_cpus().size()); };
  Affinity affinity;
  if (OpenLibrary("libgomp.so.1").error().empty()) affinity.after_openmp = allowed();
  // The kernel grants what the cpuset allows. Nothing is run on the wider mask.
  std::vector<int> every(max_cpus);
  std::iota(every.begin(), every.end(), 0);
  set_allowed_cpus(0, every);
  affinity.widest = allowed();
  return affinity;
}

}  // namespace flopcheck
