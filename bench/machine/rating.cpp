#include "bench/machine/rating.hpp"

#include "bench/component/component.hpp"
#include "bench/model/vendors.hpp"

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

MatrixUnits matrix_units_of(const DeviceClaims& device) {
  return device.type == DeviceType::cpu ? MatrixUnits() : maker_of(device).matrix_units(device);
}

std::optional<double> rated_16_bit_gflops(const DeviceClaims& device, bool for_own_kernels) {
  const MatrixUnits units = matrix_units_of(device);
  const double gflops = 1e-6 * units.operations * device.compute_units * device.clock_khz *
                        (for_own_kernels ? units.own_share : 1);
  return gflops > 0 ? std::optional(gflops) : std::nullopt;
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
