#include "bench/judge/speed/rated_share.hpp"

namespace flopcheck {
namespace {

// Each probe of this name that our kernels passed, with its median.
std::vector<std::pair<Case, double>> probe_values(const DeviceRun& device, const char* name) {
  std::vector<std::pair<Case, double>> values;
  for (const Result& result : device.results) {
    if (result.what.workload != name || result.implementation != portable ||
        result.what.shape.size() != 1) {
      continue;
    }
    if (const auto estimate = estimate_of(result))
      values.emplace_back(result.what, estimate->value);
  }
  return values;
}

// Caches are warm, so the data of a case may come as fast as that of the largest probe that is no
// larger. A case that is smaller than every probe has no known limit.
double bandwidth_for(const DeviceRun& device, double bytes) {
  const auto probes = probe_values(device, "memory");
  int64_t fitting_mib = 0;
  for (const auto& [what, rate] : probes) {
    if (static_cast<double>(what.shape[0]) * 0x1p20 <= bytes)
      fitting_mib = std::max(fitting_mib, what.shape[0]);
  }
  double best = 0;
  for (const auto& [what, rate] : probes) {
    if (fitting_mib > 0 && what.shape[0] >= fitting_mib) best = std::max(best, rate);
  }
  return best;
}

}  // namespace

std::optional<Roofline> roofline_of(const DeviceRun& device, const Result& result) {
  const auto estimate = estimate_of(result);
  const auto [operations, bytes] = result.preparation.demand;
  if (!estimate || is_probe(result.what) || operations <= 0 || bytes <= 0) return std::nullopt;

  const char* peak = is_own_16_bit(result) ? "mma" : "fma";
  Roofline roof{0, 0, peak};
  for (const auto& [what, rate] : probe_values(device, peak)) {
    if (what.precision == result.what.precision) roof.gflops = std::max(roof.gflops, rate);
  }
  if (roof.gflops == 0) return std::nullopt;
  const auto lower_to = [&](double gflops, const char* bound) {
    if (gflops > 0 && gflops < roof.gflops) roof = {gflops, 0, bound};
  };
  lower_to(bandwidth_for(device, bytes) * operations / bytes, "memory");
  double by_launch = 0;
  for (const auto& [what, launch_us] : probe_values(device, "launch"))
    by_launch = std::max(by_launch, operations / launch_us * 1e-3);
  lower_to(by_launch, "launch");
  roof.share = estimate->value / roof.gflops;
  return roof;
}

}  // namespace flopcheck
