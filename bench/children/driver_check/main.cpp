// A driver check, installed as flopcheck-scout: it meets the drivers as an ordinary program would,
// with no plugin in between, and reports what happened. One process makes one attempt.

#include <cstdlib>
#include <numeric>

#include "bench/children/protocol.hpp"
#include "bench/machine/host/surroundings.hpp"
#include "bench/os/host.hpp"
#include "bench/os/shared_library.hpp"

namespace flopcheck {

#define COMPONENT(name) Reply name##_check(const std::string& op, const RawJson& request);
#include "driver_checks.inc"
#undef COMPONENT

namespace {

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

RawJson handle(const std::string& op, const RawJson& request) {
#define COMPONENT(name) \
  if (const Reply reply = name##_check(op, request)) return *reply;
#include "driver_checks.inc"
#undef COMPONENT
  if (op == "nodes") return to_stored(try_gpu_nodes());
  if (op == "log") return to_stored(read_kernel_log());
  if (op == "affinity") return to_stored(try_affinity());
  throw Failure(Outcome::error, "the driver check knows no request '" + op + "'");
}

}  // namespace
}  // namespace flopcheck

int main() {
  flopcheck::serve(flopcheck::handle);
  // Drivers' exit handlers are slow, and some of them hang.
  std::_Exit(0);
}
