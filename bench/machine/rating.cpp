#include "bench/machine/rating.hpp"

#include <map>

#include "bench/base/version.hpp"
#include "bench/machine/vendors.hpp"
#include "bench/vendors/amd/models.hpp"
#include "bench/vendors/intel/models.hpp"
#include "bench/vendors/nvidia/models.hpp"

namespace flopcheck {
namespace {

Lanes lanes_of(const DeviceClaims& device) {
  const std::string& architecture = device.architecture;
  if (device.type == DeviceType::cpu) return {};
  if (architecture.starts_with("sm_")) return nvidia_lanes(version_part(architecture, 0));
  if (architecture.starts_with("gfx") || device.vendor_id == vendor_amd) return amd_lanes(device);
  if (architecture.starts_with("xe_") || device.vendor_id == vendor_intel)
    return device.type == DeviceType::accelerator ? Lanes() : intel_lanes(device);
  return {device.vendor_id == vendor_moore_threads ? 128 : 0};
}

}  // namespace

std::optional<double> rated_gflops(const DeviceClaims& device) {
  const double gflops = 2e-6 * lanes_of(device).count * device.compute_units * device.clock_khz;
  return gflops > 0 ? std::optional(gflops) : std::nullopt;
}

// Each lies under the lowest share that other programs recorded on a healthy card of that family,
// and as far as possible over half of the highest. docs/gpu.md has the recordings.
double fma_floor(const DeviceClaims& device) {
  const std::string& architecture = device.architecture;
  if (architecture.starts_with("sm_")) return version_part(architecture, 0) >= 50 ? 0.70 : 0.45;
  if (architecture.starts_with("xe_") || device.vendor_id == vendor_intel)
    return has_alchemist_cores(device) ? 0.48 : 0.68;
  if (peak_needs_pairing(device)) return 0.35;
  return device.driver == "clover" ? 0.45 : 0.65;
}

bool peak_needs_pairing(const DeviceClaims& device) {
  return lanes_of(device).paired;
}

std::optional<double> rated_memory_gb_s(const DeviceClaims& device) {
  if (device.memory_bytes_per_s == 0 || device.uses_host_memory) return std::nullopt;
  return static_cast<double>(device.memory_bytes_per_s) * 1e-9;
}

}  // namespace flopcheck
