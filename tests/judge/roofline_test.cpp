#include "bench/judge/speed/rated_share.hpp"

#include <gtest/gtest.h>

#include "bench/workloads/workload.hpp"

namespace flopcheck {
namespace {

Result measured_at(const char* text, double value) {
  const Case what = parse_case(text);
  return {.what = what,
          .implementation = portable,
          .preparation = {.demand = demand_of(what)},
          .rounds = {round_of({value})}};
}

std::string roof_for(const char* text, double gflops) {
  const DeviceRun device{.results = {measured_at("fma", 200), measured_at("memory:8", 40),
                                     measured_at("memory:128", 10), measured_at("launch", 10)}};
  const auto roof = roofline_of(device, measured_at(text, gflops));
  return roof ? number_text(roof->share) + " of " + roof->bound : "none";
}

TEST(Roofline, IsTheLowestLimitThatTheProbesGive) {
  EXPECT_EQ(roof_for("gemm:1024x1024x1024", 150), "0.750 of fma");
  // Half an operation for each byte, from the cache and then from memory.
  EXPECT_EQ(roof_for("gemm:1x2048x2048", 10), "0.500 of memory");
  EXPECT_EQ(roof_for("gemm:1x8192x8192", 4), "0.800 of memory");
  EXPECT_EQ(roof_for("gemm:10x10x10", 0.1), "0.500 of launch");
}

TEST(Roofline, NeedsAnFmaProbeOfTheSamePrecision) {
  EXPECT_EQ(roof_for("gemm:1024x1024x1024:f64", 80), "none");
  EXPECT_EQ(roof_for("fma", 200), "none");
}

}  // namespace
}  // namespace flopcheck
