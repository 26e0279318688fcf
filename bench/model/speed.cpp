#include "bench/model/speed.hpp"

#include <cmath>

namespace flopcheck {
namespace {

// The control adds up its threads. A small case waits for the slowest and follows their balance,
// while a large one shares its work out and does not. This power lies halfway.
constexpr double balance_exponent = 0.5;
constexpr double min_balance = 0.4;
// Below this, the control's threads had to share their CPUs with another program.
constexpr double undisturbed_cpu_share = 0.85;

}  // namespace

bool is_disturbed(const Round& round) {
  return round.cpu_share.value_or(1) < undisturbed_cpu_share;
}

double logarithm_of_balance(double balance) {
  return std::log(std::clamp(balance, min_balance, 1.0));
}

// A slice is set against the control's slices on both sides of it, and the last against one.
double speed_in(const Round& round, bool by_control, bool by_balance) {
  Numbers speeds = logarithms(round.rates);
  const auto host = [&](size_t slice) {
    const double balance = by_balance ? logarithm_of_balance(round.control_balances[slice]) : 0;
    return std::log(round.control_rates[slice]) + balance_exponent * balance;
  };
  for (size_t slice = 0; by_control && slice < speeds.size(); ++slice)
    speeds[slice] -= (host(slice) + host(std::min(slice + 1, speeds.size() - 1))) / 2;
  return median(speeds);
}

Speed speed_of(const DeviceRun& device, const Result& result) {
  const auto& rounds = result.rounds;
  const size_t calm =
      std::ranges::count(rounds, false, [](auto& one) { return is_disturbed(one); });
  const auto all_have = [&](Numbers Round::*readings) {
    return std::ranges::all_of(
        rounds, [&](const Round& round) { return (round.*readings).size() == round.rates.size(); });
  };
  const bool on_host = device.runs_on == RunsOn::host || device.device.type == "cpu";
  Speed speed{.by_control = on_host && all_have(&Round::control_rates),
              .disturbed = calm < std::min<size_t>(rounds.size(), 3)};
  const bool by_balance = all_have(&Round::control_balances);
  Numbers levels;
  for (const Round& round : rounds) {
    if (speed.disturbed || !is_disturbed(round))
      levels.push_back(speed_in(round, speed.by_control, by_balance));
  }
  speed.level = median(levels) * (result.unit == "us" ? -1 : 1);
  if (levels.size() > 1) speed.noise = error_of_median(levels);
  return speed;
}

bool is_disturbed(const DeviceRun& device) {
  size_t disturbed = 0;
  size_t rounds = 0;
  for (const Result& result : device.results) {
    for (const Round& round : result.rounds) {
      rounds += round.cpu_share ? 1 : 0;
      disturbed += is_disturbed(round) ? 1 : 0;
    }
  }
  return 2 * disturbed > rounds;
}

}  // namespace flopcheck
