#include "bench/judge/speed/rated_share.hpp"

#include <cmath>
#include "bench/machine/rating.hpp"

namespace flopcheck {
namespace {

std::optional<double> share_of(const std::optional<ProbeRate>& probe, std::optional<double> rated) {
  return probe && rated ? std::optional(probe->rate / *rated) : std::nullopt;
}

}  // namespace

std::optional<double> rated_value(const Device& device, const Result& result) {
  const bool narrow = is_16_bit(result.what.precision);
  if (result.outcome != Outcome::ok || (result.what.precision != Precision::f32 && !narrow))
    return std::nullopt;
  if (result.stored_rating) return result.stored_rating;
  if (narrow) return rated_16_bit_gflops(device, result.implementation == portable);
  if (result.what.workload == "memory") return rated_memory_gb_s(device);
  return result.unit == Unit::gflops ? rated_gflops(device) : std::nullopt;
}

std::optional<double> rated_share(const Device& device, const Result& result) {
  const auto estimate = estimate_of(result);
  const auto rated = rated_value(device, result);
  return estimate && rated ? std::optional(estimate->value / *rated) : std::nullopt;
}

double best_slice(const Result& result) {
  double best = 0;
  for (const Round& round : result.rounds)
    best = std::max(best, round.rates.empty() ? round.rate : std::ranges::max(round.rates));
  return best;
}

std::optional<ProbeRate> largest_probe(const DeviceRun& device, std::string_view workload,
                                       Precision precision, int64_t max_size) {
  std::optional<ProbeRate> largest;
  for (const Result& result : device.results) {
    const Case& what = result.what;
    if (what.workload != workload || what.precision != precision || what.shape.size() != 1 ||
        what.shape[0] > max_size || result.implementation != portable ||
        result.outcome != Outcome::ok || result.rounds.empty() ||
        (largest && largest->what.shape > what.shape)) {
      continue;
    }
    largest = {what, best_slice(result)};
  }
  return largest;
}

std::optional<double> fma_share(const DeviceRun& device) {
  return share_of(largest_probe(device, "fma"), rated_gflops(device.device));
}

std::optional<double> memory_share(const DeviceRun& device) {
  return share_of(largest_probe(device, "memory"), rated_memory_gb_s(device.device));
}

std::optional<double> matrix_gain(const DeviceRun& device) {
  const auto fma = largest_probe(device, "fma");
  std::optional<double> least;
  for (const Precision precision : {Precision::f16, Precision::bf16}) {
    if (const auto mma = largest_probe(device, "mma", precision); mma && fma)
      least = std::min(least.value_or(INFINITY), mma->rate / fma->rate);
  }
  return least;
}

}  // namespace flopcheck
