// The rules that need speeds which no machine without a GPU can give.
#include <gtest/gtest.h>

#include "backends/opencl/doctor/facts.hpp"
#include "bench/judge/judge.hpp"
#include "bench/machine/rating.hpp"

namespace flopcheck {
namespace {

struct Measured {
  std::string backend, driver;
  DeviceType type;
  std::string card;
  double gflops;
  std::string detail;
};

// The findings' codes and severities. The first OpenCL device is the one that programs get first.
std::string speed_findings(const std::vector<Measured>& all, double control_share = 1) {
  Facts facts;
  Measurements run;
  run.reference = {.threads = 2, .cpu_shares = {control_share}};
  for (const Measured& one : all) {
    Device device{{one.driver, "1", one.driver + " " + name_of(one.type), one.type, one.card},
                  one.backend};
    device.id = one.backend + ":" + one.driver + ":" + one.card;
    device.vector_width = one.type == DeviceType::cpu && one.driver != "rusticl" ? 8 : 0;
    if (find_backend(facts.inventory, one.backend) == nullptr)
      facts.inventory.push_back({.name = one.backend});
    facts.inventory.back().drivers.push_back({.devices = {device}});
    if (one.backend == "opencl" && edit_part<OpenClFacts>(facts).listings.empty()) {
      edit_part<OpenClFacts>(facts).listings.push_back({.platforms = {{.devices = {device.name}}}});
    }
    run.devices.push_back(
        {.device = device,
         .verified = one.detail.empty(),
         .runs_on = one.type == DeviceType::cpu ? RunsOn::host : RunsOn::device,
         .results = {{.implementation = portable,
                      .outcome = one.detail.empty() ? Outcome::ok : Outcome::error,
                      .detail = one.detail,
                      .rounds = {round_of({one.gflops})},
                      .telemetry = {{"other_processes", "0"}}}}});
    if (one.type == DeviceType::cpu) run.devices.back().results[0].telemetry.clear();
  }
  Strings words;
  for (const Finding& finding : judge(facts, run, {}).judgement.findings) {
    if (finding.code != "speed-not-judged")
      words.push_back(finding.code + " " + name_of(finding.severity));
  }
  return join(words, ", ");
}

const Measured native_cpu{"cpu", "native", DeviceType::cpu, "cpu", 150};
const Measured cuda_card{"cuda", "nvidia", DeviceType::gpu, "GPU-a", 30000};

TEST(Speed, ComparesOneChipThroughTwoDrivers) {
  EXPECT_EQ(speed_findings({cuda_card, {"opencl", "nvidia", DeviceType::gpu, "GPU-a", 15000}}), "");
  EXPECT_EQ(speed_findings({cuda_card, {"opencl", "nvidia", DeviceType::gpu, "GPU-a", 3000}}),
            "driver-slower fail");
  EXPECT_EQ(speed_findings({native_cpu, {"opencl", "pocl", DeviceType::cpu, "cpu", 20}}),
            "driver-slower warn");
}

TEST(Speed, LeavesAloneABusyHostOtherKernelsAndASmallerGpu) {
  EXPECT_EQ(speed_findings({native_cpu, {"opencl", "pocl", DeviceType::cpu, "cpu", 20}}, 0.6), "");
  EXPECT_EQ(speed_findings({native_cpu, {"opencl", "rusticl", DeviceType::cpu, "cpu", 0.5}}), "");
  EXPECT_EQ(
      speed_findings(
          {native_cpu, cuda_card, {"opencl", "intel-gpu", DeviceType::gpu, "0000:00:02.0", 90}}),
      "");
}

TEST(Speed, JudgesTheDeviceThatAProgramGetsFirst) {
  const Measured pocl{"opencl", "pocl", DeviceType::cpu, "cpu", 140};
  const Measured amd{"opencl", "amd", DeviceType::gpu, "0000:03:00.0", 9000};
  EXPECT_EQ(speed_findings({pocl, amd}), "default-device-slow warn");
  EXPECT_EQ(speed_findings({amd, pocl}), "");
  EXPECT_EQ(speed_findings({cuda_card, pocl}), "default-device-slow note");
}

TEST(Speed, NamesALibraryOnlyIfItIsFarBehindOnALargeProduct) {
  const auto named = [](int64_t size, const Numbers& library_rounds) {
    const Case what{"gemm", {size, size, size}};
    Measurements run;
    run.reference = {.threads = 2, .cpu_shares = {1}};
    DeviceRun& host =
        run.devices.emplace_back(DeviceRun{.verified = true, .runs_on = RunsOn::host});
    host.device.backend = "cpu";
    host.results = {{.what = what, .implementation = portable, .rounds = {round_of({200})}},
                    {.what = what, .implementation = "openblas"}};
    for (const double rate : library_rounds) host.results[1].rounds.push_back(round_of({rate}));
    return std::ranges::count(judge({}, run, {}).judgement.findings, "library-slow",
                              &Finding::code);
  };
  EXPECT_EQ(named(1024, {50, 52, 51}), 1);
  EXPECT_EQ(named(1024, {50, 130, 51}), 0);
  EXPECT_EQ(named(64, {50, 52, 51}), 0);
}

TEST(Pocl, WhoseCompilerDoesNotKnowTheCpuIsNamed) {
  EXPECT_EQ(speed_findings({{"opencl", "pocl", DeviceType::cpu, "cpu", 1,
                             "error: unknown target CPU 'generic'"}}),
            "pocl-unknown-cpu fail");
}

double rated_tflops(const char* architecture, uint32_t units, uint32_t mhz) {
  return rated_gflops(
             {.architecture = architecture, .compute_units = units, .clock_khz = 1000 * mhz})
             .value_or(0) /
         1000;
}

TEST(Rating, GivesTheMakersPublishedPeaks) {
  EXPECT_NEAR(rated_tflops("sm_90", 132, 1980), 67, 0.2);       // H100 SXM
  EXPECT_NEAR(rated_tflops("sm_80", 108, 1410), 19.5, 0.1);     // A100
  EXPECT_NEAR(rated_tflops("gfx1100", 48, 2500), 61.4, 0.1);    // Radeon RX 7900 XTX
  EXPECT_NEAR(rated_tflops("gfx90a", 104, 1700), 45.3, 0.1);    // Instinct MI210, packed
  EXPECT_NEAR(rated_tflops("xe_12.55", 448, 2400), 17.2, 0.1);  // Arc A750
  EXPECT_EQ(rated_tflops("sm_250", 4, 1000), 0);
  EXPECT_EQ(rated_tflops("sm_90", 132, 0), 0);
}

// All of RADV 26.1's names from RDNA on, and one that Mesa 25.0 has in place of STRIX1.
TEST(Rating, KnowsTheLanesOfEachChipThatMesaNames) {
  const auto lanes = [](const std::string& chip) {
    return rated_gflops({.driver = "radv",
                         .name = "AMD Radeon Graphics (RADV " + chip + ")",
                         .compute_units = 1,
                         .vendor_id = 0x1002,
                         .clock_khz = 500'000});
  };
  for (const std::string& chip :
       split("NAVI10 NAVI12 NAVI14 GFX1013 NAVI21 NAVI22 NAVI23 VANGOGH NAVI24 REMBRANDT "
             "RAPHAEL_MENDOCINO",
             " "))
    EXPECT_NEAR(lanes(chip).value_or(0), 64, 1e-6) << chip;
  for (const std::string& chip :
       split("NAVI31 NAVI32 NAVI33 PHOENIX PHOENIX2 STRIX1 GFX1150 STRIX_HALO KRACKAN1 "
             "GFX1153 GFX1200 GFX1201",
             " "))
    EXPECT_NEAR(lanes(chip).value_or(0), 128, 1e-6) << chip;
}

TEST(Rating, KnowsAnArcByTheIdThatAnOldDriverGivesForItsName) {
  const auto floor = [](const char* name) {
    return fma_floor({.name = name, .vendor_id = 0x8086});
  };
  EXPECT_EQ(floor("Intel(R) Graphics [0x5690]"), floor("Intel(R) Arc(TM) A750 Graphics"));
  EXPECT_LT(floor("Intel(R) Graphics [0x5690]"), floor("Intel(R) Graphics [0x9a49]"));
}

}  // namespace
}  // namespace flopcheck
