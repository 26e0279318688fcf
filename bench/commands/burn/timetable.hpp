// When a burn's load is steady and when it pulses. All devices share one, so their pulses add up in
// the power supply.
#pragma once

#include <algorithm>
#include <cmath>

namespace flopcheck {

class Timetable {
 public:
  // A pulse is this long, and so is the pause before it.
  static constexpr double pulse_s = 0.1;

  Timetable(double start_s, double duration_s)
      : start_s_(start_s),
        duration_s_(duration_s),
        points_(static_cast<int>(std::clamp(duration_s / shortest_point_s, 1.0, max_points))),
        cycle_s_(point_s() / std::ceil(point_s() / longest_cycle_s)) {}

  double duration_s() const { return duration_s_; }
  int points() const { return points_ + early_points(); }
  double elapsed_s(double time_s) const { return time_s - start_s_; }
  int point_at(double time_s) const {
    const double seconds = elapsed_s(time_s);
    return std::min(static_cast<int>(seconds / shortest_point_s), early_points()) +
           std::min(static_cast<int>(seconds / point_s()), points_ - 1);
  }

  // Each cycle is steady, and then ends in pulses. This is not positive during those.
  double steady_left_s(double time_s) const {
    const double pulses = std::floor(pulsing_share * cycle_s_ / (2 * pulse_s) + 1e-6);
    return cycle_left_s(time_s) - pulses * 2 * pulse_s;
  }
  // During the pulses: how long the pause still lasts. Below 0, how long the pulse has lasted.
  double pause_left_s(double time_s) const {
    return std::fmod(cycle_left_s(time_s), 2 * pulse_s) - pulse_s;
  }

 private:
  static constexpr double shortest_point_s = 1;
  // Enough for a plot, and few enough for a cell of a spreadsheet.
  static constexpr double max_points = 60;
  static constexpr int max_early_points = 4;
  static constexpr double longest_cycle_s = 10;
  // A card hardly cools in a tenth of the time without load.
  static constexpr double pulsing_share = 0.2;

  double point_s() const { return duration_s_ / points_; }
  // The first seconds get points of their own: the level that a card falls from as it warms up.
  int early_points() const {
    return std::clamp(static_cast<int>(point_s() / shortest_point_s) - 1, 0, max_early_points);
  }
  double cycle_left_s(double time_s) const {
    return cycle_s_ - std::fmod(elapsed_s(time_s), cycle_s_);
  }

  double start_s_;
  double duration_s_;
  int points_;
  double cycle_s_;
};

}  // namespace flopcheck
