// The statistics on simulated rounds, where the truth is known.
#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "bench/compare/runs/compare.hpp"
#include "bench/judge/speed/speed.hpp"
#include "bench/machine/identity.hpp"

namespace flopcheck {
namespace {

// Rounds vary by 3%, and one in ten stalls.
StoredRun simulated_run(int64_t series, double speed, std::mt19937& random) {
  StoredRun run;
  run.measured.devices = {{.runs_on = RunsOn::device}};
  for (int64_t size = 1; size <= series; ++size) {
    Result& result =
        run.measured.devices[0].results.emplace_back(Result{{"gemm", {size, 1, 1}}, portable});
    for (int round = 0; round < 5; ++round) {
      const double stall = random() % 10 == 0 ? 0.8 : 1;
      result.rounds.push_back(
          round_of({speed * stall * std::lognormal_distribution(0.0, 0.03)(random)}));
    }
  }
  return run;
}

int regressions(int trials, int64_t series, double speed) {
  std::mt19937 random(11);
  int found = 0;
  for (int trial = 0; trial < trials; ++trial) {
    const std::vector baseline = {simulated_run(series, 1, random)};
    const Comparison comparison = compare_runs(baseline, simulated_run(series, speed, random), {});
    found +=
        static_cast<int>(std::ranges::count(comparison.findings, "regression", &Finding::code));
  }
  return found;
}

TEST(Comparison, RaisesNoMoreFalseAlarmsForManyRowsThanForFew) {
  EXPECT_LE(regressions(200, 2, 1), 2);
  EXPECT_LE(regressions(200, 40, 1), 2);
}

TEST(Comparison, CountsTheNoiseOfOneSideBesideASingleRound) {
  const auto run_of = [](const Numbers& speeds) {
    StoredRun run;
    run.measured.devices = {{.runs_on = RunsOn::device}};
    Result& row =
        run.measured.devices[0].results.emplace_back(Result{{"gemm", {8, 8, 8}}, portable});
    for (const double speed : speeds) row.rounds.push_back(round_of({speed}));
    return run;
  };
  const auto change_to = [&](const Numbers& speeds) {
    return compare_runs(std::vector{run_of({100})}, run_of(speeds), {}).series.at(0).change;
  };
  EXPECT_EQ(change_to({0.5, 100, 101, 99}), Change::inconclusive);
  EXPECT_EQ(change_to({30, 31, 30, 29}), Change::slower);
}

TEST(Comparison, FindsALossOfFifteenPercent) {
  EXPECT_GE(regressions(100, 10, 0.85), 95);
}

const Reference some_reference{"r1", "avx2", 4};

StoredRun host_run(double speed, double host = 1, const Reference& reference = some_reference) {
  StoredRun run;
  run.measured.reference.threads = reference.threads;
  run.measured.devices = {{.runs_on = RunsOn::host}};
  for (int64_t size = 1; size <= 10; ++size) {
    run.measured.devices[0].results.push_back({.what = {"gemm", {size, 1, 1}},
                                               .implementation = portable,
                                               .rounds = {5, round_of({speed * host}, {host})},
                                               .reference = reference});
  }
  return run;
}

StoredRun native_run(double speed) {
  StoredRun run = host_run(speed);
  run.measured.devices[0].device.backend = "cpu";
  for (Result& row : run.measured.devices[0].results) row.rounds = {5, round_of({speed})};
  return run;
}

Strings codes_of(const std::vector<StoredRun>& before, const StoredRun& after,
                 const ComparePolicy& policy = {}) {
  Strings codes;
  for (const Finding& finding : compare_runs(before, after, policy).findings)
    codes.push_back(finding.code);
  return codes;
}

TEST(Comparison, SeesTheDriverWhateverTheHostDoes) {
  for (const double host : {0.6, 0.9, 1.18, 1.5}) {
    EXPECT_EQ(codes_of({host_run(1)}, host_run(1, host)), Strings()) << host;
    EXPECT_EQ(codes_of({host_run(1)}, host_run(0.9, host)), Strings{"regression"}) << host;
  }
}

TEST(Comparison, GivesFiguresThatExplainTheRatio) {
  const SeriesChange series = compare_runs({host_run(100)}, host_run(90, 1.5), {}).series.front();
  EXPECT_NEAR(series.compared_before.value_or(0), 100, 1e-3);
  EXPECT_NEAR(series.compared_after.value_or(0), 135, 1e-3);
  EXPECT_NEAR(series.reference_ratio.value_or(0), 1.5, 1e-5);
  EXPECT_NEAR(series.ratio.value_or(Estimate()).value, 0.9, 1e-5);
}

TEST(Comparison, BelievesOnlyAHalvingAcrossReferences) {
  for (const Reference& other : {Reference{"r2", "avx2", 4}, Reference{"r1", "avx512", 4},
                                 Reference{"r1", "avx2", 8}, Reference{"c2", "avx2", 4}}) {
    EXPECT_EQ(codes_of({host_run(1)}, host_run(0.5, 2, other)), Strings{"reference-changed"});
    EXPECT_EQ(codes_of({host_run(1)}, host_run(0.8, 1, other)), Strings{"reference-changed"});
    EXPECT_EQ(codes_of({host_run(1)}, host_run(0.6, 1, other)),
              (Strings{"reference-changed", "comparison-uncertain"}));
    EXPECT_EQ(codes_of({host_run(1)}, host_run(0.4, 1, other)), Strings{"regression"});
    EXPECT_EQ(codes_of({host_run(1, 1, other), host_run(1)}, host_run(0.9)).back(), "regression");
  }
}

TEST(Comparison, JudgesOurOwnKernelsFinelyOnlyOnASteadyMachine) {
  const StoredRun usual = native_run(1);
  EXPECT_EQ(codes_of({usual}, native_run(0.7)), Strings{"comparison-coarse"});
  EXPECT_EQ(codes_of({usual}, native_run(0.7), {.threshold = 0.05}),
            Strings{"comparison-uncertain"});
  EXPECT_EQ(codes_of({usual}, native_run(0.4)), Strings{"regression"});
  EXPECT_EQ(codes_of({usual, usual, usual}, native_run(0.9)), Strings{"regression"});
  EXPECT_EQ(codes_of({usual, native_run(1.1), native_run(0.9)}, native_run(0.7)),
            Strings{"comparison-coarse"});
}

// Its last case takes `case_us` at the speed 1.
StoredRun with_short_case(double case_us, double speed, double launch_us) {
  StoredRun run = host_run(1);
  std::vector<Result>& rows = run.measured.devices[0].results;
  rows.back().preparation.demand.operations = case_us * 1e3;
  rows.back().rounds = {5, round_of({speed}, {1})};
  rows.push_back({.what = {"launch", {1}}, .implementation = portable});
  rows.back().unit = Unit::microseconds;
  rows.back().rounds = {5, round_of({launch_us})};
  return run;
}

TEST(Comparison, JudgesACaseThatTimesMostlyItsLaunchAsAProbe) {
  EXPECT_EQ(codes_of({with_short_case(7, 1, 2)}, with_short_case(7, 0.6, 2)), Strings());
  EXPECT_EQ(codes_of({with_short_case(7, 1, 2)}, with_short_case(7, 0.4, 2)),
            Strings{"regression"});
  EXPECT_EQ(codes_of({with_short_case(30, 1, 2)}, with_short_case(30, 0.8, 2)),
            Strings{"regression"});
  EXPECT_EQ(codes_of({with_short_case(30, 1, 2)}, with_short_case(30, 0.8, 3.9)),
            Strings{"regression"});
}

TEST(Comparison, DoesNotClearADeviceForOneCaseThatGained) {
  StoredRun after = host_run(0.948);
  after.measured.devices[0].results[0].rounds = {5, round_of({3}, {1})};
  EXPECT_NE(codes_of({host_run(1)}, after), Strings());
}

TEST(Comparison, TakesOneFastRoundForNoLevelToFallFrom) {
  StoredRun after = host_run(1);
  for (Result& row : after.measured.devices[0].results) row.rounds.front() = round_of({2.8}, {1});
  EXPECT_EQ(compare_runs({host_run(1)}, after, {}).series.front().change, Change::same);
}

TEST(Comparison, DoesNotBlameTheHostForAChosenInstructionSet) {
  StoredRun before = host_run(1), after = host_run(1);
  before.measured.reference.instruction_set = "avx512";
  after.measured.reference.instruction_set = "avx2";
  EXPECT_EQ(compare_runs({before}, after, {}).findings.size(), 1);
  after.environment["FLOPCHECK_CPU_ISA"] = "avx2";
  EXPECT_TRUE(compare_runs({before}, after, {}).findings.empty());
}

TEST(Comparison, NeverCallsAFallInTheLastRoundTheSame) {
  StoredRun after = host_run(1);
  for (Result& row : after.measured.devices[0].results)
    row.rounds.back() = round_of({1.0 / 3}, {1});
  EXPECT_EQ(codes_of({host_run(1)}, after), Strings{"comparison-uncertain"});
  EXPECT_EQ(compare_runs({host_run(1)}, after, {}).series.front().reason, Reason::fell);
}

TEST(Comparison, JudgesAGpusProbesByTheirIntervals) {
  const auto change = [](const char* workload, Unit unit, double after) {
    std::mt19937 random(5);
    const auto run_with = [&](double value) {
      StoredRun run = simulated_run(3, 1, random);
      run.measured.devices[0].results.push_back({.what = {workload, {1}},
                                                 .implementation = portable,
                                                 .unit = unit,
                                                 .rounds = {3, round_of({value})}});
      return run;
    };
    const Comparison comparison = compare_runs({run_with(10)}, run_with(after), {});
    return std::ranges::find(comparison.series, Case{workload, {1}}, &SeriesChange::what)->change;
  };
  EXPECT_EQ(change("memory", Unit::gigabytes_per_s, 9.9), Change::same);
  EXPECT_EQ(change("memory", Unit::gigabytes_per_s, 9), Change::slower);
  // The host takes part in these, so whole runs differ more.
  EXPECT_EQ(change("upload", Unit::gigabytes_per_s, 9), Change::inconclusive);
  EXPECT_EQ(change("upload", Unit::gigabytes_per_s, 6), Change::slower);
  EXPECT_EQ(change("launch", Unit::microseconds, 13), Change::inconclusive);
  EXPECT_EQ(change("launch", Unit::microseconds, 4), Change::faster);
  EXPECT_EQ(change("launch", Unit::microseconds, 25), Change::slower);
}

StoredRun gpu_run_with(const char* probe, double value, double cpu_share) {
  StoredRun run;
  run.measured.devices = {{.runs_on = RunsOn::device}};
  run.measured.devices[0].results = {
      {.what = {"gemm", {8, 8, 8}}, .implementation = portable, .rounds = {5, round_of({100})}},
      {.what = {probe, {1}},
       .implementation = portable,
       .unit = unit_of(Case{probe, {1}}),
       .rounds = {5, round_of({value}, {}, cpu_share)}}};
  return run;
}

TEST(Comparison, BlamesNoGpuForWhatABusyHostExplains) {
  const Strings doubt = {"comparison-uncertain"};
  const Strings fault = {"regression"};
  const auto codes = [](const char* probe, double value, double cpu_share) {
    return codes_of({gpu_run_with(probe, 10, 1)}, gpu_run_with(probe, value, cpu_share));
  };
  for (const double share : {0.5, 0.3, 0.1, 0.015}) {
    EXPECT_EQ(codes("upload", 9 * share, share), doubt) << share;
    EXPECT_EQ(codes("launch", 11 / share, share), doubt) << share;
    EXPECT_EQ(codes("upload", 9 * share, 1), fault) << share;
    EXPECT_EQ(codes("upload", share, share), fault) << share;
    EXPECT_EQ(codes("upload", 10, share), Strings()) << share;
    EXPECT_EQ(codes("launch", 14, share), Strings()) << share;
    EXPECT_EQ(codes("launch", 18, share), doubt) << share;
  }
}

TEST(Comparison, KeepsAGpusOtherCasesOnABusyHost) {
  StoredRun after = gpu_run_with("upload", 10, 0.5);
  EXPECT_FALSE(is_disturbed(after.measured.devices[0]));
  after.measured.devices[0].results[0].rounds = {5, round_of({80})};
  EXPECT_EQ(codes_of({gpu_run_with("upload", 10, 1)}, after), Strings{"regression"});
}

TEST(Comparison, BlamesNoCpuForTheTimeThatOtherProgramsTook) {
  const auto has_regression = [](double speed, double cpu_share) {
    StoredRun after = native_run(speed);
    for (Result& row : after.measured.devices[0].results)
      row.rounds = {5, round_of({speed}, {}, cpu_share)};
    return contains(codes_of({native_run(1)}, after), "regression");
  };
  EXPECT_FALSE(has_regression(0.02, 0.02));
  EXPECT_TRUE(has_regression(0.02, 0.5));
  StoredRun stalled_once = native_run(0.05);
  for (Result& row : stalled_once.measured.devices[0].results)
    row.rounds = {5, round_of({0.05}, {}, 0.8)};
  stalled_once.measured.devices[0].results[0].rounds[0].cpu_share = 0.02F;
  EXPECT_EQ(codes_of({native_run(1)}, stalled_once), Strings{"regression"});
}

std::string summary_with_tally(const Comparison& comparison) {
  return verdict_reason({.summary = healthy_summary(comparison), .tally = tally_text(comparison)});
}

TEST(Comparison, SaysWhatWholeDevicesShowWhereSeriesAreInconclusive) {
  Comparison comparison{.series = {{.change = Change::same},
                                   {.device_id = "coarse", .change = Change::inconclusive}}};
  comparison.device_ratios["steady"] = {{0.98, Interval{0.97, 0.99}}};
  comparison.device_ratios["unsteady"] = {{1.01, Interval{0.946, 1.07}}};
  comparison.device_ratios["well"] = {{1, Interval{0.98, 1.02}}};
  EXPECT_EQ(summary_with_tally(comparison), "no large slowdown found (1 same, 1 inconclusive)");
  comparison.series.back().device_id = "steady";
  EXPECT_EQ(summary_with_tally(comparison), "no device lost over 6% (1 same, 1 inconclusive)");
  comparison.series.pop_back();
  EXPECT_EQ(summary_with_tally(comparison), "no slowdown found (1 same)");
  SeriesChange native{.change = Change::inconclusive, .reason = Reason::native};
  native.ratio = {0.55};
  comparison.series.push_back(native);
  EXPECT_EQ(summary_with_tally(comparison), "no large slowdown found (1 same, 1 inconclusive)");
}

TEST(Model, IsTheSameAcrossADriversVersions) {
  const auto model = [](const char* driver, const char* name) {
    return model_of({{driver, "", name, DeviceType::cpu}});
  };
  EXPECT_EQ(model("pocl", "pthread-haswell-AMD EPYC 7B13 64-Core"), "amd epyc 7b13 64-core");
  EXPECT_EQ(model("pocl", "cpu-skylake-avx512-AMD  EPYC 7B13 64-Core"), "amd epyc 7b13 64-core");
  EXPECT_EQ(model("rusticl", "llvmpipe (LLVM 15.0.6, 256 bits)"), "llvmpipe");
}

}  // namespace
}  // namespace flopcheck
