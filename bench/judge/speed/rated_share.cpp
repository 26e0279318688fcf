#include "bench/judge/speed/rated_share.hpp"

#include "bench/machine/rating.hpp"

namespace flopcheck {
namespace {

std::optional<double> share_of(const std::optional<ProbeRate>& probe, std::optional<double> rated) {
  return probe && rated ? std::optional(probe->rate / *rated) : std::nullopt;
}

}  // namespace

std::optional<double> rated_value(const Device& device, const Result& result) {
  if (result.outcome != Outcome::ok || result.what.precision != Precision::f32) return std::nullopt;
  if (result.stored_rating) return result.stored_rating;
  if (result.what.workload == "memory") return rated_memory_gb_s(device);
  return result.unit == Unit::gflops ? rated_gflops(device) : std::nullopt;
}

std::optional<double> rated_share(const Device& device, const Result& result) {
  const auto estimate = estimate_of(result);
  const auto rated = rated_value(device, result);
  return estimate && rated ? std::optional(estimate->value / *rated) : std::nullopt;
}

std::optional<ProbeRate> largest_probe(const DeviceRun& device, std::string_view workload,
                                       int64_t max_size) {
  std::optional<ProbeRate> largest;
  for (const Result& result : device.results) {
    const Case& what = result.what;
    if (what.workload != workload || what.precision != Precision::f32 || what.shape.size() != 1 ||
        what.shape[0] > max_size || result.implementation != portable ||
        result.outcome != Outcome::ok || result.rounds.empty() ||
        (largest && largest->what.shape > what.shape)) {
      continue;
    }
    largest = {what, 0};
    for (const Round& round : result.rounds)
      largest->rate =
          std::max(largest->rate, round.rates.empty() ? round.rate : std::ranges::max(round.rates));
  }
  return largest;
}

std::optional<double> fma_share(const DeviceRun& device) {
  return share_of(largest_probe(device, "fma"), rated_gflops(device.device));
}

std::optional<double> memory_share(const DeviceRun& device) {
  return share_of(largest_probe(device, "memory"), rated_memory_gb_s(device.device));
}

}  // namespace flopcheck
