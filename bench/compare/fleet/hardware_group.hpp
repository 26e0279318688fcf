// Which of a group of devices with the same hardware are slower than the rest.
#pragma once

#include <cmath>
#include <span>

#include "bench/judge/speed/speed.hpp"

namespace flopcheck {

// Members that share a key measured the same work in the same way.
struct GroupSeries {
  std::string name;
  double least_loss = 0;  // What it must lose, as a share, to count by itself.
  bool counts_for_device = false;
  std::vector<std::pair<size_t, Level>> members;
  double fastest =
      -HUGE_VAL;  // As measured. A busy host's level is an estimate, and may be higher.
};

struct GroupResult {
  std::optional<double> ratio;  // Nothing if no other member shares a series.
  bool slow = false;
  std::string evidence;
};

// How many standard deviations are beyond chance, for so many tests in one fleet.
double deviations_for(size_t tests);

// One entry for each of the group's members. `devices_in_fleet` share the chance of a false alarm.
std::vector<GroupResult> judge_within_group(const std::map<std::string, GroupSeries>& series,
                                            size_t members, double threshold,
                                            size_t devices_in_fleet);

}  // namespace flopcheck
