#include "bench/commands/burn/timetable.hpp"

#include <gtest/gtest.h>

#include "bench/workloads/suite.hpp"

namespace flopcheck {
namespace {

TEST(Timetable, EachCycleIsSteadyAndThenPulses) {
  const Timetable timetable(100, 300);
  EXPECT_NEAR(timetable.steady_left_s(105.5), 3.5, 1e-9);
  EXPECT_LT(timetable.steady_left_s(109.03), 0);
  EXPECT_NEAR(timetable.pause_left_s(109.03), 0.07, 1e-9);
  EXPECT_NEAR(timetable.pause_left_s(109.13), -0.03, 1e-9);
}

TEST(Timetable, ALongBurnHasFewPointsAndItsFirstSecondsHaveTheirOwn) {
  for (const double duration_s : {300.0, 604800.0}) {
    const Timetable timetable(0, duration_s);
    EXPECT_EQ(timetable.point_at(2.5), 2);
    EXPECT_EQ(timetable.point_at(2 * duration_s), 63);
    EXPECT_LE(timetable.steady_left_s(0), 8);
  }
}

TEST(BurnShape, TensorCoresGetADeeperProductUntilTheCheckIsCheap) {
  const double free_bytes = 80e9;
  const Case first = burn_case(45'000, free_bytes);
  EXPECT_EQ(case_text(first), "gemm:4096x4096x2048");
  const auto deeper = deeper_case(first, {.launch_s = 2e-4, .check_share = 0.4}, free_bytes);
  EXPECT_EQ(case_text(deeper.value_or(first)), "gemm:4096x4096x32768");
  EXPECT_FALSE(deeper_case(first, {.launch_s = 2e-3, .check_share = 0.03}, free_bytes));
  const auto on_small_card = deeper_case(first, {.launch_s = 2e-3, .check_share = 0.12}, 2e9);
  EXPECT_EQ(case_text(on_small_card.value_or(first)), "gemm:2048x2048x8192");
}

}  // namespace
}  // namespace flopcheck
