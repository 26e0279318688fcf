#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "bench/judge/judge.hpp"
#include "bench/measure/pace.hpp"
#include "bench/measure/placement/placement.hpp"
#include "bench/measure/placement/placement_signals.hpp"
#include "bench/measure/timer_check.hpp"
#include "bench/measure/warm_up.hpp"
#include "bench/results/run.hpp"

namespace flopcheck {
namespace {

// A signal that a test does not name is as on an idle machine.
PlacementSignals signals(double cpu_share, std::optional<double> slowdown, double gflops,
                         PlacementSignals rest = {.host_gflops = 150, .host_cpus = 2}) {
  rest.cpu_share = cpu_share;
  rest.slowdown = slowdown;
  rest.gflops = gflops;
  rest.gflops_per_cpu = gflops / cpu_share;
  return rest;
}

TEST(UnhinderedShare, CountsOnlyTheTimeThatOtherProgramsTook) {
  const auto share = [](double cpu_s, double crowded_s) {
    return unhindered_share({.wall_s = 1, .cpu_s = cpu_s, .crowded_s = crowded_s}).value_or(-1);
  };
  EXPECT_DOUBLE_EQ(share(0.25, 0.75), 0.25);
  EXPECT_DOUBLE_EQ(share(0.1, 0), 1);  // It slept while the GPU copied.
  EXPECT_DOUBLE_EQ(share(1, 1), 1);    // Two of its own threads shared one CPU.
  EXPECT_DOUBLE_EQ(share(2, 0.5), 1);
}

TEST(Placement, NeedsEvidenceToAccuseOrAcquit) {
  EXPECT_EQ(classify(signals(1.9, 3.8, 100)), RunsOn::host);
  EXPECT_EQ(classify(signals(0.5, 1.8, 0.001)), RunsOn::host);    // On a busy machine.
  EXPECT_EQ(classify(signals(0.01, 1.02, 20)), RunsOn::device);   // A small integrated GPU.
  EXPECT_EQ(classify(signals(0.01, 1.6, 200)), RunsOn::device);   // The load takes its power.
  EXPECT_EQ(classify(signals(0.01, 3.5, 200)), RunsOn::unknown);  // Another process computes.
  EXPECT_EQ(classify(signals(1.9, std::nullopt, 100)), RunsOn::unknown);
  EXPECT_EQ(classify({}), RunsOn::unknown);
}

TEST(Placement, DoesNotTakeAStarvedDriverForAnIdleOne) {
  EXPECT_EQ(classify(signals(0.03, 1.1, 0.05, {.cpu_available = 0.03})), RunsOn::unknown);
  EXPECT_EQ(classify(signals(0.03, 1.1, 0.05, {.cpu_wanted = 1.9})), RunsOn::unknown);
  EXPECT_EQ(classify(signals(0.002, 1.1, 2, {.cpu_available = 0.03})), RunsOn::device);
}

TEST(Placement, CountsTheWaitsOfOurOwnThreadOnlyIfTheDriverComputesInIt) {
  const auto starved = [](double cpu_s) {
    return Sample{.wall_s = 1, .cpu_s = cpu_s, .delayed_s = 0.92, .waited_s = 0.92};
  };
  EXPECT_NEAR(share_wanted(starved(0.08)), 0.92, 1e-6);
  EXPECT_LT(share_wanted(starved(0.001)), 0.02);
}

TEST(Placement, TellsASpinningThreadFromWork) {
  EXPECT_EQ(classify(signals(1, 1.02, 2, {.cpu_time_kept = 0.26})), RunsOn::device);
  EXPECT_EQ(classify(signals(1, 1.02, 2, {.cpu_time_kept = 1})), RunsOn::unknown);
  EXPECT_EQ(classify(signals(1, 3.9, 2, {.cpu_time_kept = 1})), RunsOn::host);
}

TEST(Placement, NeverAccusesWorkThatTheBusyCoresCannotHaveDone) {
  // An integrated GPU whose driver spins, and which shares its power with sixteen loaded cores.
  const PlacementSignals host{.host_gflops = 900, .host_cpus = 16};
  EXPECT_EQ(classify(signals(1, 1.7, 1500, host)), RunsOn::device);
  EXPECT_EQ(classify(signals(15, 1.7, 800, host)), RunsOn::host);
}

TEST(Placement, BelievesThroughputThatTheHostCannotReach) {
  EXPECT_EQ(classify(signals(1.0, 4.0, 20000)), RunsOn::device);
}

TEST(Placement, IsNotFooledByAControlThatWasStarved) {
  EXPECT_EQ(classify(signals(1.9, 3.8, 170, {.host_gflops = 10, .host_cpus = 2})), RunsOn::host);
}

TEST(Placement, FindsAGpuBesideHundredsOfCpus) {
  const PlacementSignals host{.host_gflops = 15000, .host_cpus = 384};
  EXPECT_EQ(classify(signals(1.0, 1.02, 40000, host)), RunsOn::device);  // Its driver spins.
  EXPECT_EQ(classify(signals(380, 4.0, 12000, host)), RunsOn::host);
  EXPECT_EQ(classify(signals(380, 1.02, 12000, host)), RunsOn::unknown);
}

TEST(Timer, IsNotAccusedOfTheWaitForACpu) {
  TimerCheck busy_host;
  TimerCheck stopped_clock;
  for (int i = 0; i < 9; ++i) {
    observe(busy_host, {.wall_s = 0.2, .device_s = 0.039, .delayed_s = 0.16});
    observe(stopped_clock, {.wall_s = 0.2, .device_s = 1e-9, .delayed_s = 0.2});
  }
  EXPECT_FALSE(busy_host.is_wrong());
  EXPECT_TRUE(stopped_clock.is_wrong());
}

TEST(Timer, IsUsedOnlyWhereTheWallClockConfirmsIt) {
  const auto seconds = [](std::optional<double> device_s) {
    return trusted_seconds({1, 0.04, 0, device_s});
  };
  EXPECT_EQ(seconds(0.039), 0.039);
  for (const double lie : {1e-9, 0.02, 0.05, -1.0, 1.8e10}) EXPECT_EQ(seconds(lie), 0.04);
  EXPECT_EQ(seconds(std::nullopt), 0.04);
}

TEST(Timer, IsAccusedForAHabitAndNotForOneLateWakeUp) {
  TimerCheck check;
  observe(check, {1, 0.5, 0, 0.039});
  EXPECT_FALSE(check.is_wrong());
  for (int i = 0; i < 2; ++i) observe(check, {1, 0.04, 0, 0.039});
  EXPECT_FALSE(check.is_wrong());
  for (int i = 0; i < 9; ++i) observe(check, {1, 0.04, 0, 1e-9});
  EXPECT_TRUE(check.is_wrong());
}

TEST(Timer, IsJudgedHoweverShortTheFirstSamplesAre) {
  for (const double launch_s : {1e-6, 1e-4, 0.004, 0.009, 2.0}) {
    for (const double share : {1e-6, 0.1, 1.0, 10.0}) {
      TimerCheck check;
      conclude(check, 1, [&](uint32_t repeats) {
        return Sample{repeats, repeats * launch_s, 0, share * repeats * launch_s};
      });
      EXPECT_EQ(check.is_wrong(), share != 1) << launch_s << ' ' << share;
      EXPECT_EQ(check.compared, share == 1 ? 1 : 3);
    }
  }
}

TEST(Timer, StaysUnjudgedWhereNoSampleCanTell) {
  const Sample instant{.wall_s = 1e-6, .device_s = 1e-9};
  const Sample unclocked{.wall_s = 1};
  const Sample wrong{.wall_s = 1, .device_s = 1e-9, .verification = {Outcome::wrong_result}};
  for (const Sample& sample : {instant, unclocked, wrong}) {
    TimerCheck check;
    conclude(check, 1, [&](uint32_t) { return sample; });
    EXPECT_EQ(check.compared, 0);
  }
}

TEST(Calibration, FindsThePaceDespiteOneStall) {
  for (const double launch_s : {1e-8, 2e-6, 1e-3, 0.0133, 3.0}) {
    for (int stalled_step = 0; stalled_step < 4; ++stalled_step) {
      int step = 0;
      const auto time = [&](uint32_t repeats) {
        return repeats * launch_s + (step++ == stalled_step ? 0.5 : 0);
      };
      Calibration calibration(time(1), 0.04);
      while (!calibration.done_after(time(calibration.next_repeats()))) ASSERT_LT(step, 10);
      EXPECT_DOUBLE_EQ(calibration.launch_s(), launch_s) << stalled_step;
    }
  }
}

TEST(Settling, WaitsForTheClockAndNotForEver) {
  Settling ramp(2.0);
  EXPECT_FALSE(ramp.settled_after(1.4));
  EXPECT_FALSE(ramp.settled_after(1.0));
  EXPECT_TRUE(ramp.settled_after(1.01));
  Settling restless(1);
  int slices = 1;
  while (!restless.settled_after(1 + slices % 2)) ++slices;
  EXPECT_EQ(slices, 10);
}

// The GPU needs 20 us for a launch. The host needs `host_s` to submit one or to record it in a
// graph of 32. It waits 24 ms for a CPU after each 3 ms of that, and `wake_s` when the GPU is done.
TEST(GpuPace, FillsASliceHoweverCrowdedTheHostIs) {
  for (int host_us = 5; host_us <= 500; host_us += 5) {
    const double host_s = host_us * 1e-6;
    for (const double wake_s : {0.0, 0.001, 0.004, 0.018}) {
      bool has_graph = false;
      const auto wait_s = [](double cpu_s) { return 0.024 * std::floor(cpu_s / 0.003); };
      const auto launch = [&](uint32_t repeats) {
        const double record_s = repeats >= 32 && !std::exchange(has_graph, true) ? 32 * host_s : 0;
        const double submit_s = repeats % 32 * host_s;
        const double device_s = std::max(repeats * 2e-5, submit_s + wait_s(submit_s));
        const double delayed_s = wait_s(record_s) + wake_s;
        return Sample{.wall_s = 8e-5 + record_s + device_s + delayed_s,
                      .device_s = device_s,
                      .delayed_s = delayed_s + wait_s(submit_s)};
      };
      EXPECT_NEAR(warm_up_gpu(launch, 0).repeats, 2000, 16) << host_s << " " << wake_s;
    }
  }
}

TEST(GpuPace, CountsAWaitThatTheDeviceMayHaveWorkedThrough) {
  for (const std::optional<double> clock_share : {std::optional(1.0), {1e-7}, {}}) {
    const auto launch = [&](uint32_t repeats) {
      Sample sample{.wall_s = 0.01 * repeats, .delayed_s = 0.009 * repeats};
      if (clock_share) sample.device_s = *clock_share * sample.wall_s;
      return sample;
    };
    EXPECT_EQ(warm_up_gpu(launch, 0).repeats, 4);
  }
}

TEST(Estimate, HasNoIntervalForOneRound) {
  EXPECT_EQ(estimate_from_rounds({7}).value, 7);
  EXPECT_FALSE(estimate_from_rounds({7}).interval);
  EXPECT_EQ(estimate_from_rounds({1, 100, 3, 2}).value, 2.5);
}

TEST(Estimate, CoversTheTrueMedianAtLeastNineteenTimesInTwenty) {
  std::mt19937 random(4);
  std::lognormal_distribution<double> noise(std::log(100.0), 0.1);
  int covered = 0;
  for (int trial = 0; trial < 4000; ++trial) {
    Numbers rounds(5);
    for (double& rate : rounds) rate = noise(random);
    const auto [low, high] = estimate_from_rounds(rounds).interval.value();
    if (low < 100 && 100 < high) ++covered;
  }
  EXPECT_GE(covered / 4000.0, 0.95);
  EXPECT_LE(covered / 4000.0, 0.98);
}

TEST(DeviceIds, DifferForTwinsAndSayWhenTheyAreUnstable) {
  const auto device = [](const char* hardware_id) {
    return Device{{.name = "Card", .hardware_id = hardware_id}};
  };
  Backend backend{
      .name = "opencl",
      .drivers = {{.name = "pocl", .devices = {device("cpu"), device("cpu"), device("")}}}};
  assign_ids(backend);
  const std::vector<Device> devices = devices_of(backend);
  EXPECT_EQ(devices[0].id, "opencl:pocl:cpu");
  EXPECT_EQ(devices[1].id, "opencl:pocl:cpu#2");
  EXPECT_EQ(devices[2].id, "opencl:pocl:Card#0");
  EXPECT_TRUE(devices[0].id_is_stable);
  EXPECT_FALSE(devices[1].id_is_stable || devices[2].id_is_stable);
  for (const char* pattern : {"opencl:1", "OPENCL:pocl:cpu#2", "ARD", "pocl"}) {
    EXPECT_TRUE(matches(devices[1], pattern)) << pattern;
  }
  EXPECT_FALSE(matches(devices[1], "opencl:pocl:cpu"));
}

}  // namespace
}  // namespace flopcheck
