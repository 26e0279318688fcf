#include "bench/judge/speed/burn_signs.hpp"

#include <fmt/format.h>

#include <cmath>

#include "bench/judge/claims/full_speed.hpp"
#include "bench/judge/rules/slow_device.hpp"
#include "bench/judge/speed/speed.hpp"
#include "bench/machine/queries.hpp"

namespace flopcheck {
namespace {

// Speed follows the clock, to within the noise of a few readings.
constexpr double clock_explains_within = 1.15;
// A mean over pulses and several loads stays a little under the limit.
constexpr double least_share_of_power_limit = 0.8;
// A driver also gives some reasons for a moment, as the clock changes.
constexpr double lasting_share_of_readings = 0.25;
// A slow spell counts if it fills this share of a burn's points, in one piece or in several.
constexpr double least_slow_share = 0.1;

double median_of(const Burn& burn, const Fall& fall, bool slow, double BurnPoint::*member) {
  Numbers values;
  for (size_t at = 0; at < burn.points.size(); ++at) {
    if (fall.slow_points[at] == slow && burn.points[at].*member > 0)
      values.push_back(burn.points[at].*member);
  }
  return values.empty() ? 0 : median(values);
}

// The power limit has lowered its clock, and the clock explains the fall.
bool settled_at_power_limit(const Burn& burn, const Fall& fall) {
  size_t capped = 0;
  for (size_t at = 0; at < burn.points.size(); ++at)
    capped +=
        fall.slow_points[at] && contains(burn.points[at].throttle_reasons, "power-cap") ? 1 : 0;
  const double mhz = median_of(burn, fall, true, &BurnPoint::clock_mhz);
  const double other_mhz = median_of(burn, fall, false, &BurnPoint::clock_mhz);
  return 2 * capped > fall.rounds && mhz <= clock_explains_within * fall.ratio * other_mhz &&
         mhz >= stuck_clock_share * reading(burn.last_state, "max_clock_mhz") &&
         median_of(burn, fall, true, &BurnPoint::power_w) >=
             least_share_of_power_limit * reading(burn.last_state, "power_limit_w");
}

// Against the speed that the load reached in several points. A load's rounds are the points in
// which it ran. A point in which another program had the CPUs says nothing.
void find_slow_spells(const DeviceRun& device, Fall& fall) {
  const std::vector<BurnPoint>& points = device.burn->points;
  const Load load = load_kind(fall.rows.front().row->what, fall.implementation);
  const Result* row = load_row(device, load);
  Numbers speeds = row == nullptr ? Numbers() : quiet_rounds(*row, has_reference(*row));
  fall.rounds = 0;
  if (speeds.size() < 2 * lasting_rounds || speeds.size() != row->rounds.size()) return;
  Numbers sorted = speeds;
  std::ranges::sort(sorted, std::greater());
  const double level = sorted[lasting_rounds - 1];
  Numbers slow;
  auto speed = speeds.begin();
  for (size_t at = 0; at < points.size() && speed != speeds.end(); ++at) {
    if (points[at].*speed_of_load(load) == 0) continue;
    fall.slow_points[at] = *speed < level + std::log(fallen_ratio);
    if (fall.slow_points[at]) slow.push_back(*speed);
    ++speed;
  }
  if (static_cast<double>(slow.size()) < least_slow_share * static_cast<double>(speeds.size()))
    return;
  fall.rounds = slow.size();
  fall.rows = {{row, fall.rounds}};
  fall.ratio = std::exp(median(slow) - level);
  fall.recovered = true;
}

}  // namespace

std::vector<Fall> falls_in_burn(const DeviceRun& device) {
  const Burn& burn = device.burn.value();
  std::vector<Fall> falls = falls_of(device);
  for (Fall& fall : falls) {
    fall.slow_points.resize(burn.points.size());
    // A burn has many short rounds, and any may be the last.
    if (fall.rounds < lasting_rounds) {
      find_slow_spells(device, fall);
    } else {
      std::fill_n(fall.slow_points.rbegin(), std::min(fall.rounds, burn.points.size()), true);
    }
  }
  std::erase_if(falls, [&](const Fall& fall) {
    return fall.rounds < lasting_rounds ||
           (settled_at_power_limit(burn, fall) && !has_lowered_power_limit(burn.last_state));
  });
  return falls;
}

double slow_time_s(const Burn& burn, const Fall& fall) {
  double seconds = 0;
  for (size_t at = 0; at < burn.points.size(); ++at) {
    if (fall.slow_points[at])
      seconds += burn.points[at].time_s - (at == 0 ? 0 : burn.points[at - 1].time_s);
  }
  return seconds;
}

const Result* load_row(const DeviceRun& device, Load load) {
  const auto row =
      std::find_if(device.results.rbegin(), device.results.rend(), [&](const Result& one) {
        return load_kind(one.what, one.implementation) == load && one.what.workload == "gemm";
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
    // The temperature has a finding of its own then.
    if (reason == "software-thermal" && (!burn.overheated.empty() || burn.hot_readings > 1))
      continue;
    const bool lasts = static_cast<double>(count) >=
                       lasting_share_of_readings * static_cast<double>(burn.readings);
    const bool grave = reason == "hardware-thermal" || reason == "power-brake" ||
                       (reason == "hardware-slowdown" && lasts) ||
                       (reason == "software-thermal" && lasts &&
                        traits_of_device(device.device, {}).must_not_throttle);
    // A laptop's driver reports these in ordinary use.
    const bool mild = lasts && (reason == "software-thermal" || reason == "processor-hot");
    if (grave || mild) seen.push_back(fmt::format("{} in {}", reason, count));
    by_hardware = by_hardware || (grave && count > 1);
  }
  if (seen.empty()) return std::nullopt;
  return slow_device(device, " is throttled under sustained load",
                     fmt::format("of {}, the driver gave the reason {}",
                                 counted(burn.readings, "reading"), join(seen, ", and ")),
                     by_hardware ? Caveat() : Caveat{"a healthy card can do this", true});
}

}  // namespace flopcheck
