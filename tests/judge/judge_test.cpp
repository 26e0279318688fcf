#include "bench/judge/judge.hpp"

#include <gtest/gtest.h>

#include "bench/judge/catalog.hpp"
#include "bench/model/vendors.hpp"
#include "bench/report/terminal.hpp"

namespace flopcheck {
namespace {

DeviceRun device(const std::string& backend, DeviceType type, RunsOn where, const char* hardware_id,
                 Outcome outcome = Outcome::ok) {
  DeviceRun run{.verified = outcome == Outcome::ok, .runs_on = where};
  run.device.backend = backend;
  run.device.type = type;
  run.device.architecture = "sm_90";
  run.device.clock_khz = 50000;
  run.device.hardware_id = hardware_id;
  run.device.id = backend + ":test:" + hardware_id;
  run.results = {{.what = {"gemm", {8, 8, 8}},
                  .implementation = portable,
                  .outcome = outcome,
                  .rounds = {round_of({10})}}};
  return run;
}

const DeviceRun cpu = device("cpu", DeviceType::cpu, RunsOn::host, "cpu");
const DeviceRun gpu = device("cuda", DeviceType::gpu, RunsOn::device, "GPU-a");
const DeviceRun second_gpu = device("cuda", DeviceType::gpu, RunsOn::device, "GPU-b");
const DeviceRun same_gpu_by_opencl = device("opencl", DeviceType::gpu, RunsOn::device, "GPU-a");
const DeviceRun impostor = device("opencl", DeviceType::gpu, RunsOn::host, "x");
const DeviceRun undecided = device("opencl", DeviceType::gpu, RunsOn::unknown, "y");

// The exit code, then the codes of the findings.
std::string outcome(const std::vector<DeviceRun>& devices, const Strings& expects = {},
                    Policy policy = {}, Facts facts = {}) {
  Measurements measured{devices};
  for (const std::string& text : expects) policy.expectations.push_back(parse_expectation(text));
  prepare_for_judging(policy, facts, measured);
  const StoredRun run = judge(facts, measured, policy);
  std::string text = std::to_string(run.judgement.verdict.exit_code);
  for (const Finding& finding : run.judgement.findings) text += " " + finding.code;
  return text;
}

TEST(Judge, CallsOnlyCpusHealthyUnlessMoreIsExpected) {
  EXPECT_EQ(outcome({cpu}), "0");
  EXPECT_EQ(outcome({cpu}, {"cpu"}), "0");
  EXPECT_EQ(outcome({cpu}, {"gpu"}), "1 expect-unmet");
  EXPECT_EQ(outcome({cpu}, {"H100"}), "1 expect-unmet");
}

TEST(Judge, CountsCardsAndNotApis) {
  EXPECT_EQ(outcome({gpu, second_gpu}, {"gpu:2", "cuda"}), "0");
  EXPECT_EQ(outcome({gpu, same_gpu_by_opencl}, {"gpu:2"}), "1 expect-unmet");
}

TEST(Judge, LetsNoFallbackSatisfyAnExpectationEvenIfIgnored) {
  EXPECT_EQ(outcome({cpu, impostor}), "1 cpu-fallback");
  EXPECT_EQ(outcome({impostor}, {"opencl"}), "1 cpu-fallback expect-unmet");
  EXPECT_EQ(outcome({impostor}, {}, {.ignored_codes = {"cpu-fallback"}}), "0 cpu-fallback");
  EXPECT_EQ(outcome({impostor}, {"gpu"}, {.ignored_codes = {"cpu-fallback"}}),
            "1 expect-unmet cpu-fallback");
}

TEST(Judge, NeitherPassesNorFailsADeviceWhosePlaceIsUnknown) {
  EXPECT_EQ(outcome({undecided}), "3 placement-unknown");
  EXPECT_EQ(outcome({undecided}, {"gpu"}), "3 placement-unknown expect-unknown");
  EXPECT_EQ(outcome({undecided}, {"gpu:2"}), "1 expect-unmet placement-unknown");
}

TEST(Judge, PutsAFaultAboveADoubt) {
  const DeviceRun full =
      device("cuda", DeviceType::gpu, RunsOn::unknown, "GPU-c", Outcome::out_of_memory);
  const DeviceRun crashed =
      device("opencl", DeviceType::gpu, RunsOn::unknown, "z", Outcome::crashed);
  EXPECT_EQ(outcome({cpu, full}), "3 device-not-measured");
  EXPECT_EQ(outcome({cpu, full, crashed}), "1 driver-crash device-not-measured");
}

TEST(Judge, NeverCallsAnEmptyRunHealthy) {
  EXPECT_EQ(outcome({}), "3 nothing-measured");
  EXPECT_EQ(outcome({}, {}, {.ignored_codes = {"nothing-measured"}}), "3 nothing-measured");
}

TEST(Judge, DoesNotBlameTheMachineForALimitOfTheBuild) {
  const Inventory not_built = {{.name = "cuda", .state = PluginState::not_built}};
  const Machine with_gpu{.pci = {{.address = "0000:3b:00.0", .vendor_id = vendor_nvidia}}};
  EXPECT_EQ(outcome({cpu}, {}, {}, {.inventory = not_built}), "0");
  EXPECT_EQ(outcome({cpu}, {"cuda"}, {}, {.inventory = not_built}), "3 expect-unknown");
  EXPECT_EQ(outcome({cpu}, {"gpu"}, {}, {.inventory = not_built}), "1 expect-unmet");
  EXPECT_EQ(outcome({}, {}, {}, {.scope = {{"cuda"}}, .inventory = not_built}),
            "3 backend-unavailable");
  EXPECT_EQ(outcome({cpu}, {"gpu"}, {}, {.machine = with_gpu, .inventory = not_built}),
            "3 backend-unavailable expect-unknown");
  EXPECT_EQ(outcome({}, {}, {}, {.scope = {{"cuda"}}, .inventory = {{.name = "cuda"}}}),
            "1 backend-no-device");
}

TEST(VerdictLine, KeepsWhatWasNotTestedWhenItMustShrink) {
  const Verdict verdict{
      1, {"wrong-result"}, "cpu:0 gives wrong results", {{"cuda", "no device"}, {"3 cases"}}};
  EXPECT_EQ(verdict_sentence(verdict),
            "FAULT: wrong-result. Why: cpu:0 gives wrong results. Not tested: cuda (no device); 3 "
            "cases.");
  EXPECT_EQ(verdict_sentence(verdict, 60),
            "FAULT: wrong-result. Not tested: cuda (no device); 3 cases.");
  EXPECT_EQ(verdict_sentence(verdict, 50), "FAULT: wrong-result. Not tested: cuda, 3 cases.");
}

TEST(VerdictLine, ShortensTheListBeforeItDropsAFaultsCode) {
  Verdict verdict{1, {"program-cpu-selected"}, "", {{"cpu, opencl, vulkan"}, {"1 case"}}};
  verdict.advice = "No.";
  EXPECT_EQ(verdict_sentence(verdict, 60),
            "FAULT: program-cpu-selected. No. Not tested: cpu and 3 more.");
}

TEST(VerdictLine, NeverCutsACodeOrTheAdvice) {
  Verdict verdict{1, {"program-driver-too-old", "regression"}, "a reason", {{"cpu, opencl"}}};
  verdict.advice = "Do not go ahead.";
  for (size_t width = 20; width <= 120; ++width) {
    EXPECT_TRUE(verdict_sentence(verdict, width)
                    .starts_with("FAULT: program-driver-too-old, regression. Do not go ahead."));
  }
}

TEST(Claims, EvidenceAgainstOneNeverEndsInExitZero) {
  for (const std::string& code : finding_codes()) {
    std::vector findings = {make_finding(code, gpu.device, "", "")};
    if (!findings[0].claim) continue;
    for (const Effect effect : {Effect::warn, Effect::inconclusive, Effect::fail}) {
      set_effect(findings[0], effect);
      const StoredRun run =
          concluded({{},
                     {},
                     {{gpu}},
                     {.findings = findings, .remembered_cards = std::vector<RememberedCard>()}});
      EXPECT_EQ(run.judgement.verdict.exit_code, effect == Effect::fail ? 1 : 3) << code;
      EXPECT_EQ(claims_of(run, gpu)[*findings[0].claim],
                effect == Effect::fail ? Standing::refuted : Standing::doubted)
          << code;
      EXPECT_TRUE(effect == Effect::fail ||
                  mentions(run.judgement.findings[0].fix, "--ignore " + code))
          << code;
    }
  }
}

TEST(Claims, BelongToACardWhicheverBackendFoundThem) {
  const DeviceRun wrong =
      device("opencl", DeviceType::gpu, RunsOn::device, "GPU-a", Outcome::wrong_result);
  const StoredRun run = judge({}, {{gpu, wrong, second_gpu}}, {});
  EXPECT_EQ(run.judgement.cards.size(), 2);
  EXPECT_EQ(claims_of(run, gpu)[Claim::right], Standing::refuted);
  EXPECT_EQ(claims_of(run, second_gpu).worst(), Standing::proven);
}

TEST(VerdictLine, SparesAComparisonsCountOfRowsBeforeItCutsAWord) {
  Verdict verdict{0, {}, "no slowdown found", {{"cuda", "no device"}}};
  verdict.tally = "21 same, 7 inconclusive";
  verdict.advice = "Go ahead.";
  EXPECT_EQ(verdict_sentence(verdict, 60),
            "HEALTHY: no slowdown found. Go ahead. Not tested: cuda.");
}

}  // namespace
}  // namespace flopcheck
