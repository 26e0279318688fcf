#include "bench/judge/speed/speed.hpp"

#include <cmath>

namespace flopcheck {
namespace {

// Below this, the CPU reference's threads had to share their CPUs with another program.
constexpr float undisturbed_cpu_share = 0.85F;
// The disturbed rounds are left out if this many others remain.
constexpr size_t enough_quiet_rounds = 3;
// Work that waits for its CPU also loses its caches, and shares the memory's speed.
constexpr double kept_beside_others = 0.5;
// A share of 0 would explain any loss.
constexpr double least_cpu_share = 0.001;

bool is_quiet(const Round& round) {
  return round.cpu_share < 0 || round.cpu_share >= undisturbed_cpu_share;
}

double speed_in(const Round& round, Unit unit, bool by_reference) {
  const double level = by_reference ? round.over_reference : std::log(round.rate);
  return unit == Unit::microseconds ? -level : level;
}

}  // namespace

bool has_reference(const Result& result) {
  return !result.rounds.empty() && std::ranges::all_of(result.rounds, &Round::has_reference);
}

Numbers quiet_rounds(const Result& result, bool by_reference) {
  Numbers speeds;
  for (const Round& round : result.rounds) {
    if (is_quiet(round)) speeds.push_back(speed_in(round, result.unit, by_reference));
  }
  return speeds;
}

Numbers disturbed_last_rounds(const Result& result, bool by_reference) {
  Numbers speeds;
  for (const Round& round : result.rounds) {
    is_quiet(round) ? speeds.clear() : speeds.push_back(speed_in(round, result.unit, by_reference));
  }
  return speeds;
}

Speed speed_of(const Result& result, bool by_reference) {
  const size_t quiet = std::ranges::count_if(result.rounds, is_quiet);
  const bool disturbed = quiet < std::min(result.rounds.size(), enough_quiet_rounds);
  Numbers speeds, rates, shares;
  for (const Round& round : result.rounds) {
    if (!is_quiet(round) && !disturbed) continue;
    speeds.push_back(speed_in(round, result.unit, by_reference));
    rates.push_back(std::log(round.rate));
    if (disturbed && round.cpu_share >= 0) shares.push_back(round.cpu_share);
  }
  const auto [level, variance] = trimmed_mean(speeds);
  return {{level, speeds.size() < 2 ? 0 : error_of_median(speeds)},
          by_reference,
          disturbed,
          disturbed ? std::max(median(shares), least_cpu_share) : 1,
          speeds.size(),
          variance,
          std::exp(trimmed_mean(std::move(rates)).value)};
}

Speed speed_of(const DeviceRun& device, const Result& result) {
  return speed_of(result, computes_on_cpu(device) && has_reference(result) &&
                              !result.reference.is_other_side());
}

bool waiting_explains(const Speed& speed, double ratio) {
  return speed.disturbed && ratio > kept_beside_others * speed.cpu_share;
}

std::string basis_of(const Result& result, const Speed& speed) {
  return speed.by_reference ? reference_key(result.reference) : "";
}

bool drifts_with_host(const StoredRun& run, const DeviceRun& device, const Speed& speed) {
  return computes_on_cpu(device) && !speed.by_reference && run.measured.reference.threads > 0;
}

bool is_disturbed(const DeviceRun& device) {
  if (!computes_on_cpu(device)) return false;
  size_t disturbed = 0;
  size_t known = 0;
  for (const Result& result : device.results) {
    for (const Round& round : result.rounds) {
      known += round.cpu_share >= 0 ? 1 : 0;
      disturbed += is_quiet(round) ? 0 : 1;
    }
  }
  return 2 * disturbed > known;
}

}  // namespace flopcheck
