#include "bench/programs/jobs/job_sampler.hpp"

#include <gtest/gtest.h>

namespace flopcheck {
namespace {

std::vector<double> sample_times_s(double job_s, double cost_s) {
  std::vector<double> times_s = {0};
  while (times_s.back() < job_s)
    times_s.push_back(times_s.back() + pause_after_sample_s(times_s.back(), cost_s));
  times_s.pop_back();
  return times_s;
}

// Windows counts CPU time in ticks of 1/64 s, so there a cheap sample may seem to take a whole one.
TEST(JobSampler, SeesMostOfAJobHoweverDearItsSamplesAre) {
  for (const double cost_s : {0.0, 1.0 / 64, 0.5}) {
    for (const double job_s : {1.1, 2.0, 3.0, 10.0, 60.0, 3600.0})
      EXPECT_GE(sample_times_s(job_s, cost_s).back(), 0.8 * job_s) << cost_s << " " << job_s;
  }
}

TEST(JobSampler, PlansUnderOnePercentOfACoreForALongJob) {
  for (const double cost_s : {0.001, 1.0 / 64, 0.5})
    EXPECT_LT(cost_s * static_cast<double>(sample_times_s(3600, cost_s).size()), 36) << cost_s;
}

}  // namespace
}  // namespace flopcheck
