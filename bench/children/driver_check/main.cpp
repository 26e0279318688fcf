// A driver check, installed as flopcheck-scout: it meets the drivers as an ordinary program would,
// with no plugin in between, and reports what happened. One process makes one attempt.

#include <cstdlib>
#include "bench/children/driver_check/attempts.hpp"
#include "bench/children/protocol.hpp"
#include "bench/machine/host/kernel_log.hpp"
#include "bench/machine/host/nodes.hpp"

namespace flopcheck::driver_check {
namespace {

RawJson handle(const std::string& op, const RawJson& request) {
  if (op == "cuda") return to_stored(start_cuda(request.at("library"), request.at("unmasked")));
  if (op == "nvml") return to_stored(start_nvml());
  if (op == "use") return to_stored(read_nvidia_use());
  if (op == "xids") return to_stored(read_new_xids());
  if (op == "opencl") return to_stored(list_platforms(request.at("driver"), request.at("beside")));
  if (op == "vulkan") return to_stored(list_vulkan_devices(request.at("set"), request.at("unset")));
  if (op == "nodes") return to_stored(try_gpu_nodes());
  if (op == "log") return to_stored(read_kernel_log());
  if (op == "affinity") return to_stored(try_affinity());
  throw Failure(Outcome::error, "the driver check knows no request '" + op + "'");
}

}  // namespace
}  // namespace flopcheck::driver_check

int main() {
  flopcheck::serve(flopcheck::driver_check::handle);
  // Drivers' exit handlers are slow, and some of them hang.
  std::_Exit(0);
}
