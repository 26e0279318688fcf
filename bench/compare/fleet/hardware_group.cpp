#include "bench/compare/fleet/stages.hpp"

#include <fmt/format.h>

namespace flopcheck {
namespace {

// For a whole fleet's devices, and again for their series.
constexpr double fleet_false_alarms = 0.005;
constexpr double least_deviations = 3.5;
// A smaller group cannot show its own spread, so `assumed_spread` is used.
constexpr size_t members_for_spread = 10;
constexpr double assumed_spread = 0.03;
constexpr double least_spread = 0.01;
// The noise assumed for a single round, which has no error estimate.
constexpr double single_round_noise = 0.1;

struct Usual {
  double level, spread;
};

// What the healthy members are like, even if half of the group is slow.
Usual usual_of(const Numbers& levels) {
  if (levels.size() < members_for_spread) {
    Numbers sorted = levels;
    std::ranges::sort(sorted);
    const double spread = levels.size() > 4 ? robust_deviation(levels) : 0;
    return {sorted[sorted.size() / 2], std::clamp(spread, assumed_spread, 2 * assumed_spread)};
  }
  // In a normal distribution these two lie 1.03 deviations apart, around 0.77.
  const double high = quantile(levels, 0.9);
  const double low = quantile(levels, 0.6);
  const double spread = robust_deviation(levels);
  const double upper_spread = (high - low) / 1.03;
  if (spread < 2 * upper_spread) return {median(levels), std::max(spread, least_spread)};
  return {(high + low) / 2 - 0.77 * upper_spread, std::max(upper_spread, least_spread)};
}

bool is_low(double level, double noise, Usual usual, double loss, double deviations) {
  return usual.level - level >
         std::max(-std::log(1 - loss), deviations * std::hypot(usual.spread, noise));
}

struct Tally {
  Numbers shifts, noises;
  Strings slow_series;
  double slowest_case = 1;
};

void tally_series(const GroupSeries& series, double threshold, double deviations,
                  std::vector<Tally>& tallies) {
  Numbers levels;
  for (const auto& [member, speed] : series.members) levels.push_back(speed.level);
  Usual usual = usual_of(levels);
  usual.level = std::min(usual.level, series.fastest);
  for (const auto& [member, speed] : series.members) {
    const double noise = speed.noise > 0 ? speed.noise : single_round_noise;
    Tally& tally = tallies[member];
    if (series.counts_for_device) {
      tally.shifts.push_back(speed.level - usual.level);
      tally.noises.push_back(noise);
    }
    if (is_low(speed.level, noise, usual, std::max(threshold, series.least_loss), deviations)) {
      tally.slowest_case = std::min(tally.slowest_case, std::exp(speed.level - usual.level));
      tally.slow_series.push_back(
          fmt::format("{} at {:.2f}x", series.name, std::exp(speed.level - usual.level)));
    }
  }
}

}  // namespace

double deviations_for(size_t tests) {
  return std::max(least_deviations,
                  normal_quantile(1 - fleet_false_alarms / static_cast<double>(tests)));
}

std::vector<GroupResult> judge_within_group(const std::map<std::string, GroupSeries>& series,
                                            size_t members, double threshold,
                                            size_t devices_in_fleet) {
  std::vector<Tally> tallies(members);
  for (const auto& [key, one] : series) {
    if (one.members.size() > 1)
      tally_series(one, threshold, deviations_for(devices_in_fleet * series.size()), tallies);
  }
  Numbers scores;
  for (const Tally& tally : tallies) {
    if (!tally.shifts.empty()) scores.push_back(median(tally.shifts));
  }
  const Usual usual = scores.empty() ? Usual{} : usual_of(scores);
  std::vector<GroupResult> judged(members);
  for (size_t member = 0; member < members; ++member) {
    const auto& [shifts, noises, slow_series, slowest_case] = tallies[member];
    GroupResult& own = judged[member];
    own.slowest_case = slowest_case;
    if (!shifts.empty()) {
      own.ratio = std::exp(median(shifts) - usual.level);
      const double noise = median(noises) / std::sqrt(static_cast<double>(shifts.size()));
      own.slow = is_low(median(shifts), noise, usual, threshold, deviations_for(devices_in_fleet));
    }
    if (own.slow) {
      own.evidence = fmt::format("{:.2f}x, the median of {}", own.ratio.value_or(0),
                                 counted(shifts.size(), "case"));
    } else if (!slow_series.empty()) {
      own.slow = true;
      own.evidence = some_of(slow_series, 4);
    }
  }
  return judged;
}

}  // namespace flopcheck
