// The stopping rule and lasting falls, on simulated devices.
#include "bench/compare/more_rounds.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "bench/compare/runs/compare.hpp"
#include "bench/judge/speed/fall.hpp"

namespace flopcheck {
namespace {

// The rate of a case in a round.
using RateOf = std::function<double(int64_t size, int round)>;

// As the harness runs the cases, each of which takes a second a round.
Measurements planned_run(const RateOf& rate_of, const RoundPolicy& policy, int64_t cases = 10) {
  Measurements run;
  run.devices = {{.runs_on = RunsOn::device, .first_rounds_s = 50}};
  DeviceRun& device = run.devices[0];
  int round = 0;
  const auto measure = [&](Result& row) {
    row.rounds.push_back(round_of({rate_of(row.what.shape[0], round)}));
    row.last_round = round;
  };
  for (int64_t size = 1; size <= cases; ++size)
    device.results.push_back({{"gemm", {size, 1, 1}}, portable});
  for (; round < 5; ++round) std::ranges::for_each(device.results, measure);
  RoundPlanner planner(policy);
  for (MoreRounds more = planner.next(run, 0); !more.rows.empty(); more = planner.next(run, 0)) {
    for (const int end = round + more.count; round < end; ++round) {
      for (const RowPlace& place : more.rows) {
        Result& row = device.results.at(place.what.shape[0] - 1);
        measure(row);
        row.confirmed = row.confirmed || more.confirming;
        ++device.more_rounds_s;
      }
    }
  }
  return run;
}

RateOf noisy_rate(double speed, std::mt19937& random) {
  return [speed, &random](int64_t, int) {
    return speed * std::lognormal_distribution(0.0, 0.04)(random);
  };
}

// How many of 300 runs against a baseline have each finding.
std::map<std::string, int> findings_at(double speed) {
  std::mt19937 random(3);
  std::map<std::string, int> counts;
  for (int trial = 0; trial < 300; ++trial) {
    const std::vector<StoredRun> baseline = {
        {.measured = planned_run(noisy_rate(1, random), {.spare_time = 0.2})}};
    const auto compare = [&](const Measurements& so_far) {
      return compare_runs(baseline, {{}, {}, so_far}, {});
    };
    const Comparison comparison = compare(planned_run(noisy_rate(speed, random), {0.2, compare}));
    ++counts[comparison.findings.empty() ? "none" : comparison.findings.front().code];
  }
  return counts;
}

TEST(MoreRounds, RaiseNoFalseAlarms) {
  auto counts = findings_at(1);
  EXPECT_LE(counts["regression"], 3);
  EXPECT_LE(counts["comparison-uncertain"], 15);
}

TEST(MoreRounds, SpendNoSpareTimeOnADriversCheck) {
  Measurements run;
  run.devices = {{.runs_on = RunsOn::device, .first_rounds_s = 50}};
  run.devices[0].results = {{{"ptx-compile"}, plugin_check}, {{"gemm", {8, 8, 8}}, portable}};
  for (Result& row : run.devices[0].results) {
    for (const double rate : {90, 110, 95, 105, 100}) row.rounds.push_back(round_of({rate}));
  }
  const MoreRounds more = RoundPlanner({.spare_time = 1}).next(run, 0);
  ASSERT_EQ(more.rows.size(), 1);
  EXPECT_EQ(more.rows[0].implementation, portable);
}

TEST(MoreRounds, DecideALossOfATenth) {
  auto counts = findings_at(0.9);
  EXPECT_GE(counts["regression"], 285);
  EXPECT_EQ(counts["none"], 0);
}

TEST(MoreRounds, GoToNoisySeriesAndKeepToTheSpareTime) {
  const auto rate_of = [](int64_t size, int round) {
    return size <= 2 ? 1 + 0.1 * (round % 3) : 1;
  };
  const DeviceRun device = planned_run(rate_of, {.spare_time = 0.2}).devices[0];
  for (const Result& row : device.results) EXPECT_EQ(row.rounds.size() > 5, row.what.shape[0] <= 2);
  EXPECT_LE(device.more_rounds_s, 10);
}

TEST(MoreRounds, GoToASeriesWhoseMiddleRoundsAgreeByChance) {
  const auto rate_of = [](int64_t size, int round) { return size == 1 && round == 1 ? 0.6 : 1; };
  EXPECT_GT(planned_run(rate_of, {.spare_time = 0.2}).devices[0].results[0].rounds.size(), 5);
}

TEST(MoreRounds, FollowUpAFallWhereverInTheLastRoundItStarts) {
  for (int64_t first = 1; first <= 10; ++first) {
    const auto rate_of = [&](int64_t size, int round) {
      return round > 4 || (round == 4 && size >= first) ? 1.0 / 3 : 1;
    };
    const Measurements run = planned_run(rate_of, {});
    const Fall fall = falls_of(run.devices[0]).at(0);
    EXPECT_EQ(fall.rounds, lasting_rounds) << first;
    EXPECT_NEAR(fall.ratio, 1.0 / 3, 1e-6);
  }
}

TEST(MoreRounds, ShowThatAStallInTheLastRoundIsNoFall) {
  const Measurements run = planned_run([](int64_t, int round) { return round == 4 ? 0.3 : 1; }, {});
  EXPECT_EQ(run.devices[0].results[0].rounds.size(), 6);
  EXPECT_EQ(falls_of(run.devices[0]).at(0).rounds, 0);
}

TEST(MoreRounds, FollowUpASlowLastRoundThatOtherProgramsDisturbed) {
  for (const double last_rate : {33, 99}) {
    Measurements run;
    DeviceRun& device = run.devices.emplace_back(DeviceRun{.runs_on = RunsOn::host});
    Result& row = device.results.emplace_back(Result{{"gemm", {64, 64, 64}}, portable});
    row.rounds = {4, round_of({100}, {100}, 1)};
    row.rounds.push_back(round_of({last_rate}, {100}, 0.7));
    EXPECT_EQ(falls_of(device).at(0).rounds, 0);
    EXPECT_EQ(RoundPlanner({}).next(run, 0).rows.size(), last_rate == 33 ? 1 : 0);
  }
}

TEST(MoreRounds, FollowAFallOfASingleCaseForLonger) {
  const auto fall_until = [](int end) {
    const auto rate_of = [&](int64_t, int round) { return round >= 2 && round < end ? 0.4 : 1; };
    const Measurements run = planned_run(rate_of, {}, 1);
    return falls_of(run.devices[0]).at(0).rounds;
  };
  EXPECT_EQ(fall_until(10), 0);
  EXPECT_EQ(fall_until(100), 12);
}

TEST(Falls, OfALibraryOnTheCpuPluginMayBeTheMachines) {
  DeviceRun device{.runs_on = RunsOn::host};
  Result& row = device.results.emplace_back(Result{{"gemm", {64, 64, 64}}, "openblas"});
  for (const double rate : {99, 96, 44, 48, 47}) row.rounds.push_back(round_of({rate}, {186}));
  for (const std::string backend : {"cpu", "opencl"}) {
    device.device.backend = backend;
    const Fall fall = falls_of(device).at(0);
    EXPECT_EQ(fall.rounds, 3);
    EXPECT_EQ(fall.drifts, backend == "cpu");
  }
}

TEST(Falls, OfADriversCompilerAreNotTheCards) {
  DeviceRun device{.runs_on = RunsOn::device};
  Result& row = device.results.emplace_back(Result{{"ptx-compile"}, plugin_check});
  for (const double rate : {99, 96, 44, 48, 47}) row.rounds.push_back(round_of({rate}, {186}));
  EXPECT_TRUE(falls_of(device).empty());
  row.what.workload = peer_check_name;
  EXPECT_EQ(falls_of(device).at(0).rounds, 3);
}

TEST(TrimmedMean, AgreesWithYuensFormula) {
  // Without 1 and 100 the mean is 4. Winsorized, they are 2 2 3 7 7, whose squares sum to 26.8.
  const auto [value, variance] = trimmed_mean({7, 100, 1, 3, 2});
  EXPECT_DOUBLE_EQ(value, 4);
  EXPECT_DOUBLE_EQ(variance.value, 26.8 / (3 * 2));
  EXPECT_DOUBLE_EQ(variance.freedom, 2);
  EXPECT_DOUBLE_EQ((variance + variance).freedom, 4);
  EXPECT_NEAR(margin_of({1, 4}, 0.025), 2.776, 1e-3);
}

}  // namespace
}  // namespace flopcheck
