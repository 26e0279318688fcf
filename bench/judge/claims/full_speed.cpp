#include "bench/judge/claims/full_speed.hpp"

#include <fmt/format.h>

#include "bench/judge/speed/sharing.hpp"
#include "bench/machine/identity.hpp"
#include "bench/machine/queries.hpp"
#include "bench/machine/rating.hpp"

namespace flopcheck {
namespace {

// A launch may cost this much beyond its work. A probe that is shorter still shows nothing.
constexpr double launch_overhead_s = 1e-5;
// A laptop's highest clock is up to 2.2 times the one that its driver reports. If the sensors say
// more, the two figures are not of one clock.
constexpr double max_highest_over_reported = 2.5;
// Limits are rounded, and a laptop moves a few watts between its CPU and its GPU.
constexpr double lowered_limit_share = 0.95;
// A card that is held by its power limit draws nearly that much.
constexpr double drawing_limit_share = 0.8;

// The FMA probe's clock is the one that its speed follows.
const Result* row_with_clock(const DeviceRun& device) {
  const auto probe = largest_probe(device, "fma");
  const Result* row = probe ? find_result(device, probe->what, portable) : nullptr;
  return row != nullptr && reading(*row, "clock_mhz") > 0 ? row
                                                          : largest_row_with(device, "clock_mhz");
}

bool is_at_default_power_limit(const LoadedClock& clock, const Run& run) {
  Strings others = clock.reasons;
  // A laptop's driver reports this one in ordinary use.
  std::erase(others, "software-thermal");
  const bool limit_is_known =
      clock.default_limit_w > 0 && clock.power_w >= drawing_limit_share * clock.limit_w;
  return others == Strings{"power-cap"} && !clock.limit_is_lowered &&
         !run.machine.host.on_battery &&
         clock.share >= (limit_is_known ? stuck_clock_share : low_clock_share);
}

}  // namespace

bool has_lowered_power_limit(const Properties& telemetry) {
  const double limit_w = reading(telemetry, "power_limit_w");
  return limit_w > 0 && limit_w < lowered_limit_share * reading(telemetry, "default_power_limit_w");
}

std::optional<LoadedClock> clock_under_load(const DeviceRun& device, const Run& run) {
  const Result* row = row_with_clock(device);
  for (const DeviceRun& other : run.devices) {
    if (row == nullptr && same_card(device.device, other.device, run.inventory))
      row = row_with_clock(other);
  }
  if (row == nullptr) return std::nullopt;
  const double mhz = reading(*row, "clock_mhz");
  const double highest_mhz = std::max(mhz, reading(*row, "max_clock_mhz"));
  const double reported_mhz = device.device.clock_khz / 1000.0;
  const auto reasons = row->telemetry.find("throttle_reasons");
  return LoadedClock{
      mhz,
      mhz / (highest_mhz <= max_highest_over_reported * reported_mhz ? reported_mhz : highest_mhz),
      reasons == row->telemetry.end() ? Strings() : split(reasons->second, " "),
      reading(*row, "power_w"),
      reading(*row, "power_limit_w"),
      reading(*row, "default_power_limit_w"),
      has_lowered_power_limit(row->telemetry)};
}

std::string slowing_setting(const DeviceRun& device, const Run& run) {
  if (run.machine.host.on_battery) return "the machine runs on its battery, which slows a GPU";
  const auto clock = clock_under_load(device, run);
  if (!clock || clock->share < stuck_clock_share) return "";
  if (contains(clock->reasons, "application-clocks"))
    return fmt::format("its clock is locked at {:g} MHz", clock->mhz);
  if (!contains(clock->reasons, "power-cap")) return "";
  if (clock->limit_is_lowered)
    return fmt::format("its power limit is {:g} W, and the default is {:g} W", clock->limit_w,
                       clock->default_limit_w);
  return is_at_default_power_limit(*clock, run)
             ? ""
             : fmt::format("a power limit holds it at {:g} MHz", clock->mhz);
}

// The suites `doctor` and `quick` size their probes for the card, so the overhead is negligible.
double reachable_share(const ProbeRate& probe, double rated, const Run& run) {
  if (run.measured.suite == "doctor" || run.measured.suite == "quick") return 1;
  const double giga_work = probe.what.workload == "fma"
                               ? 2e-9 * load_of(probe.what)
                               : 0x1p20 * 1e-9 * static_cast<double>(probe.what.shape[0]);
  const double work_s = giga_work / rated;
  return work_s < launch_overhead_s ? 0 : work_s / (work_s + launch_overhead_s);
}

bool outlasts_its_overhead(const Case& what, double gflops) {
  return 2e-9 * load_of(what) / gflops >= 10 * launch_overhead_s;
}

double judged_share(double share, const DeviceRun& device, const Run& run) {
  const auto clock = clock_under_load(device, run);
  if (!clock) return share;
  return is_at_default_power_limit(*clock, run) ? share / clock->share
                                                : std::min(share, share / clock->share);
}

bool proves_full_speed(const DeviceRun& device, const Run& run) {
  const auto rating = rated_gflops(device.device);
  const auto probe = largest_probe(device, "fma");
  return rating && probe && is_working_gpu(device) && !sharing_of(device, run).excuses &&
         judged_share(probe->rate / *rating, device, run) >= fma_floor(device.device);
}

}  // namespace flopcheck
