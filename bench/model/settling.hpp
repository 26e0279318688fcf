// Decides when a device has warmed up. A GPU raises its clock over its first tens of milliseconds
// of work, and may then lower it again to meet its power limit.
#pragma once

#include <cmath>

namespace flopcheck {

class Settling {
 public:
  explicit Settling(double launch_s) : last_s_(launch_s) {}

  // Takes the time of one launch in the next slice. True once no further slice is needed.
  bool settled_after(double launch_s) {
    const bool steady = std::abs(launch_s / last_s_ - 1) <= tolerance;
    last_s_ = launch_s;
    return steady || ++slices_ >= max_slices;
  }

 private:
  // Two of a GPU's clock steps.
  static constexpr double tolerance = 0.02;
  // A shared or throttling device never settles, and its rounds will show that.
  static constexpr int max_slices = 10;

  double last_s_;
  int slices_ = 0;
};

}  // namespace flopcheck
