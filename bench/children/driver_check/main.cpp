// A driver check, installed as flopcheck-scout: it meets the drivers as an ordinary program would,
// with no plugin in between, and reports what happened. One process makes one attempt.

#include <cstdlib>
#include "bench/children/driver_check/attempts.hpp"
#include "bench/children/protocol.hpp"
#include "bench/machine/host/kernel_log.hpp"
#include "bench/machine/host/nodes.hpp"

namespace flopcheck {

#define COMPONENT(name) Reply name##_check(const std::string& op, const RawJson& request);
#include "driver_checks.inc"
#undef COMPONENT

namespace {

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
