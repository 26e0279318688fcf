#include "bench/verdict/burn_signs.hpp"

#include <fmt/format.h>

#include "bench/verdict/rules/slow_device.hpp"

namespace flopcheck {
namespace {

// Speed follows the clock, to within the noise of a few readings.
constexpr double clock_explains_within = 1.15;
// A mean over pulses and several loads stays a little under the limit.
constexpr double least_share_of_power_limit = 0.8;
// A driver also gives some reasons for a moment, as the clock changes.
constexpr double lasting_share_of_readings = 0.25;

double median_of(std::span<const BurnPoint> points, double BurnPoint::*member) {
  Numbers values;
  for (const BurnPoint& point : points) {
    if (point.*member > 0) values.push_back(point.*member);
  }
  return values.empty() ? 0 : median(values);
}

}  // namespace

bool settled_at_power_limit(const Burn& burn, const Fall& fall) {
  const std::span points = burn.points;
  const auto later = points.last(std::min(fall.rounds, points.size()));
  const size_t capped = std::ranges::count_if(
      later, [](const BurnPoint& point) { return contains(point.throttle_reasons, "power-cap"); });
  const double mhz = median_of(later, &BurnPoint::clock_mhz);
  const double earlier_mhz =
      median_of(points.first(points.size() - later.size()), &BurnPoint::clock_mhz);
  return 2 * capped > later.size() && mhz <= clock_explains_within * fall.ratio * earlier_mhz &&
         mhz >= stuck_clock_share * reading(burn.last_state, "max_clock_mhz") &&
         median_of(later, &BurnPoint::power_w) >=
             least_share_of_power_limit * reading(burn.last_state, "power_limit_w");
}

const Result* load_row(const DeviceRun& device, const std::string& implementation) {
  const auto row =
      std::find_if(device.results.rbegin(), device.results.rend(), [&](const Result& one) {
        return one.implementation == implementation && one.what.workload == "gemm";
      });
  const bool was_loaded = device.burn && device.burn->launches > 0;
  return was_loaded && row != device.results.rend() && estimate_of(*row) ? &*row : nullptr;
}

double sustained_gflops(const Result& row) {
  const Numbers rates = round_rates(row);
  return median({rates.begin() + std::ssize(rates) / 2, rates.end()});
}

std::optional<Diagnosis> throttling_in_burn(const DeviceRun& device) {
  if (!device.burn) return std::nullopt;
  const Burn& burn = *device.burn;
  Strings seen;
  bool by_hardware = false;
  for (const auto& [reason, count] : burn.throttled) {
    const bool lasts = static_cast<double>(count) >=
                       lasting_share_of_readings * static_cast<double>(burn.readings);
    const bool grave = reason == "hardware-thermal" || reason == "power-brake" ||
                       (reason == "hardware-slowdown" && lasts);
    // A laptop's driver reports these in ordinary use.
    const bool mild = lasts && (reason == "software-thermal" || reason == "processor-hot");
    if (grave || mild) seen.push_back(fmt::format("{} in {}", reason, count));
    by_hardware = by_hardware || (grave && count > 1);
  }
  if (seen.empty()) return std::nullopt;
  return slow_device(device, " is throttled under sustained load",
                     fmt::format("of {}, the driver gave the reason {}",
                                 counted(burn.readings, "reading"), join(seen, ", and ")),
                     by_hardware ? "" : "a healthy card can do this");
}

}  // namespace flopcheck
