// The rules that end a warm-up. They see only times, and need no device.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace flopcheck {

// A driver keeps memory for each launch that is waiting in its queue.
inline constexpr double max_repeats = 50000;

inline uint32_t repeats_for(double seconds, double launch_s) {
  return static_cast<uint32_t>(std::clamp(std::round(seconds / launch_s), 1.0, max_repeats));
}

// Finds the time of one launch among many. It uses the fastest that it has seen: a compiler or
// a stall can only add time, and using that time would leave a slice with a handful of launches.
class Calibration {
 public:
  Calibration(double first_launch_s, double target_s)
      : launch_s_(first_launch_s), target_s_(target_s) {}

  uint32_t next_repeats() const {
    return std::min(repeats_for(target_s_ / 2, launch_s_), max_growth * repeats_);
  }

  // Takes the time of next_repeats() launches. True once that was enough of them.
  bool done_after(double wall_s) {
    repeats_ = next_repeats();
    launch_s_ = std::min(launch_s_, wall_s / repeats_);
    return repeats_ * launch_s_ >= target_s_ / 4 || repeats_ >= max_repeats;
  }

  double launch_s() const { return launch_s_; }

 private:
  // A few launches say little about many, so their number grows in steps.
  static constexpr uint32_t max_growth = 30;

  double launch_s_;
  double target_s_;
  uint32_t repeats_ = 1;
};

// A GPU raises its clock over its first tens of milliseconds of work, and may then lower it again
// to meet its power limit. The pace is again the fastest seen: otherwise one stall would shorten
// the next slice, in which the next stall would weigh more.
class Settling {
 public:
  explicit Settling(double launch_s) : last_s_(launch_s), fastest_s_(launch_s) {}

  // Takes the time of one launch in the next slice. True once no further slice is needed.
  bool settled_after(double launch_s) {
    const bool steady = std::abs(launch_s / last_s_ - 1) <= tolerance;
    last_s_ = launch_s;
    fastest_s_ = std::min(fastest_s_, launch_s);
    return steady || ++slices_ >= max_slices;
  }

  double launch_s() const { return fastest_s_; }

 private:
  // Two of a GPU's clock steps.
  static constexpr double tolerance = 0.02;
  // A shared or throttling device never settles, and its rounds will show that.
  static constexpr int max_slices = 10;

  double last_s_;
  double fastest_s_;
  int slices_ = 0;
};

}  // namespace flopcheck
