#include "bench/machine/rating.hpp"

#include "bench/component/component.hpp"
#include "bench/machine/vendors.hpp"

namespace flopcheck {
namespace {

// A results file has the architecture, and not the vendor's id.
const VendorTraits& maker_of(const DeviceClaims& device) {
  for (const Component& one : components()) {
    if (one.vendor.id != 0 && device.architecture.starts_with(one.vendor.architectures))
      return one.vendor;
  }
  return vendor_of(device.vendor_id);
}

Lanes lanes_of(const DeviceClaims& device) {
  if (device.type == DeviceType::cpu) return {};
  return device.vendor_id == vendor_moore_threads ? Lanes{128} : maker_of(device).lanes(device);
}

}  // namespace

std::optional<double> rated_gflops(const DeviceClaims& device) {
  const double gflops = 2e-6 * lanes_of(device).count * device.compute_units * device.clock_khz;
  return gflops > 0 ? std::optional(gflops) : std::nullopt;
}

bool peak_needs_pairing(const DeviceClaims& device) {
  return lanes_of(device).paired;
}

std::optional<double> rated_memory_gb_s(const DeviceClaims& device) {
  if (device.memory_bytes_per_s == 0 || device.uses_host_memory) return std::nullopt;
  return static_cast<double>(device.memory_bytes_per_s) * 1e-9;
}

// Each lies under the lowest share that other programs recorded on a healthy card of that family,
// and as far as possible over half of the highest. docs/gpu.md has the recordings.
double fma_floor(const DeviceClaims& device) {
  const double usual = device.driver == "clover" ? 0.45 : 0.65;
  return maker_of(device).fma_floor(device).value_or(peak_needs_pairing(device) ? 0.35 : usual);
}

}  // namespace flopcheck
