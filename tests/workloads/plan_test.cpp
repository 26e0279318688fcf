#include <gtest/gtest.h>

#include <random>

#include "bench/workloads/families/packed.hpp"
#include "bench/workloads/families/tiled.hpp"
#include "bench/workloads/inputs.hpp"
#include "bench/workloads/plan.hpp"
#include "bench/workloads/suite.hpp"
#include "bench/workloads/workload.hpp"

namespace flopcheck {
namespace {

constexpr uint64_t gib = uint64_t{1} << 30U;

const DeviceClaims large_gpu{.memory_bytes = 80 * gib,
                             .max_buffer_bytes = 80 * gib,
                             .local_memory_bytes = 49152,
                             .compute_units = 132,
                             .max_group_size = 1024};
const DeviceClaims small_cpu{.memory_bytes = 16 * gib,
                             .max_buffer_bytes = 16 * gib,
                             .compute_units = 2,
                             .vector_width = 8,
                             .uses_host_memory = true};

const Schedule& best(const DeviceClaims& device, const Case& what) {
  return *rank_schedules(device, workload_of(what).product(what.shape), what.precision).at(0);
}

Plan plan_for(const DeviceClaims& device, const Case& what) {
  return portable_plan(what, best(device, what), device);
}

Outcome fit(const char* text, const DeviceClaims& device, uint64_t free_host_bytes) {
  try {
    check_fit(plan_for(device, parse_case(text)), device, free_host_bytes);
    return Outcome::ok;
  } catch (const Failure& failure) {
    return failure.outcome();
  }
}

TEST(Cases, CountOperationsAsDocumented) {
  EXPECT_EQ(operation_count(parse_case("gemm:3x5x7")), 2 * 3 * 5 * 7);
  EXPECT_EQ(operation_count(parse_case("LSTM:18X100x256:F32")), 8 * 18 * 256 * (100 + 256));
}

TEST(Cases, CountTheBytesOfTheirLibraryPlan) {
  for (const char* text : {"gemm:3x5x7", "lstm:3x5x7", "lstm:18x100x256:f64"}) {
    const Case what = parse_case(text);
    int64_t bytes = 0;
    for (const BufferPlan& buffer : workload_of(what).library_plan(what, {}).buffers)
      bytes += buffer.elements * buffer.type.bytes;
    EXPECT_EQ(demand_of(what).bytes, bytes) << text;
  }
  // A library narrows its inputs before it is timed.
  EXPECT_EQ(demand_of(parse_case("gemm:3x5x7:bf16")).bytes, 2 * (3 * 7 + 7 * 5) + 4 * 3 * 5);
}

TEST(Elements, AreEncodedInWholeWords) {
  const std::vector<double> values = {1, -2, 0.5};
  EXPECT_EQ(encode(values, element_f32), (Words{0x3F800000, 0xC0000000, 0x3F000000}));
  EXPECT_EQ(encode(values, element_f16), (Words{0xC0003C00, 0x3800}));
  EXPECT_EQ(encode(values, element_bf16), (Words{0xC0003F80, 0x3F00}));
}

TEST(Schedules, FollowTheShapeOnAGpu) {
  EXPECT_EQ(best(large_gpu, parse_case("gemm:8192x8192x4096")).name, "tiled-128x128");
  EXPECT_EQ(best(large_gpu, parse_case("gemm:4096x4096x4096")).name, "tiled-128x128");
  EXPECT_EQ(parameter(best(large_gpu, parse_case("lstm:1x512x512")), "TILE_ROWS"), 16);
  EXPECT_EQ(parameter(best(large_gpu, parse_case("gemm:1760x16x1760")), "TILE_COLS"), 32);
  EXPECT_EQ(plan_for(large_gpu, parse_case("gemm:8x512x500000")).launches.size(), 2);
}

TEST(Schedules, FollowTheShapeIn16Bits) {
  EXPECT_EQ(best(large_gpu, parse_case("gemm:4096x4096x4096:bf16")).name, "matrix-128x128-bf16");
  EXPECT_EQ(best(large_gpu, parse_case("gemm:512x512x512:f16")).name, "matrix-64x64-f16");
  EXPECT_EQ(best(large_gpu, parse_case("gemm:1x4096x4096:f16")).name, "matrix-16x64-f16");
  EXPECT_EQ(best(large_gpu, parse_case("mma")).name, "matrix-128x128-f16");
  // Padding and cropping are launches of their own, and so are timed.
  EXPECT_EQ(plan_for(large_gpu, parse_case("gemm:4096x4096x4096:f16")).launches.size(), 1);
  EXPECT_EQ(plan_for(large_gpu, parse_case("gemm:4095x4097x4093:f16")).launches.size(), 3);
}

TEST(Schedules, ShrinkToTheDeviceLimits) {
  DeviceClaims small = large_gpu;
  small.local_memory_bytes = 16384;
  EXPECT_EQ(best(small, parse_case("gemm:4096x4096x4096")).name, "tiled-32x32");
  small.max_group_size = 32;
  EXPECT_EQ(best(small, parse_case("gemm:4096x4096x4096")).name, "tiled-16x32");
  small.max_group_size = 16;
  EXPECT_TRUE(rank_schedules(small, {64, 64, 64}).empty());
}

TEST(Schedules, SplitADepthThatIsLongerThanADriversLoops) {
  const Product product{4096, 4096, 1 << 24};
  DeviceClaims device = large_gpu;
  const auto schedules = rank_schedules(device, product);
  ASSERT_FALSE(schedules.empty());
  for (const Schedule* schedule : schedules) {
    device.max_loop_steps = 0;
    EXPECT_EQ(choose_tiling(*schedule, device, product).parts, 1) << schedule->name;
    device.max_loop_steps = 65535;
    const int64_t parts = choose_tiling(*schedule, device, product).parts;
    EXPECT_LT(product.depth / parts / parameter(*schedule, "TILE_DEPTH"), 65535) << schedule->name;
  }
}

TEST(Schedules, GiveEveryThreadOfACpuWork) {
  for (const uint32_t threads : {2, 3, 16, 64, 192}) {
    DeviceClaims device = small_cpu;
    device.compute_units = threads;
    const int64_t groups = plan_for(device, parse_case("gemm:2048x2048x2048")).launches[0].groups;
    EXPECT_GE(static_cast<double>(groups), 0.85 * static_cast<double>(round_up(groups, threads)))
        << threads;
  }
}

TEST(Blocks, CoverAnyProductAndKeepTheirPartOfBInTheCache) {
  std::mt19937 random(3);
  const auto size = [&] { return static_cast<int64_t>(1 + random() % (2U << random() % 14)); };
  for (int trial = 0; trial < 600; ++trial) {
    DeviceClaims device = small_cpu;
    device.compute_units = 1 + random() % 16;
    device.vector_width = 4U << random() % 3;
    const Product product{size(), size(), size()};
    const Schedule& schedule =
        *rank_schedules(device, product, trial % 2 ? Precision::f32 : Precision::f64).at(0);
    const Blocking block = block_plain_product(schedule, device, product);
    SCOPED_TRACE(shape_text({product.rows, product.cols, product.depth}) + " " + schedule.name);
    ASSERT_EQ(block.parts, divide_up(product.depth, block.part_depth));
    ASSERT_EQ(block.groups, block.parts * divide_up(product.rows, block.rows) *
                                divide_up(product.cols, block.cols));
    ASSERT_EQ(block.cols % parameter(schedule, "VECTOR_WIDTH"), 0);
    ASSERT_LE((block.parts - 1) * product.rows * product.cols,
              product.depth * (product.rows + product.cols));
    ASSERT_GT(block.depth, 0);
    ASSERT_LE(block.depth * block.kept_cols * real_bytes(schedule),
              2 * 1024 * parameter(schedule, "BLOCK_KIB"));
  }
}

TEST(Blocks, ShareTheDepthOnlyWhereTheOutputIsSmallBesideIt) {
  DeviceClaims device = small_cpu;
  device.compute_units = 4;
  EXPECT_EQ(plan_for(device, parse_case("gemm:17x30x10176")).launches.at(1).kernel,
            "gemm_add_parts");
  EXPECT_EQ(plan_for(device, parse_case("gemm:1024x1024x1024")).launches.size(), 1);
  EXPECT_EQ(plan_for(device, parse_case("gemm:32x32x32")).launches.size(), 1);
}

TEST(Probes, HaveADefaultSizeAndTheirOwnUnits) {
  EXPECT_EQ(case_text(parse_case("fma:f64")), "fma:1024:f64");
  EXPECT_EQ(operation_count(parse_case("fma:3")), 3 * 2 * 1048576);
  const auto rate = [](const char* text) {
    const Case what = parse_case(text);
    return number_text(rate_of(what, demand_of(what), 1e-3)) + " " + name_of(unit_of(what));
  };
  EXPECT_EQ(rate("fma:100"), "210 GFLOP/s");
  EXPECT_EQ(rate("memory"), "134 GB/s");
  EXPECT_EQ(rate("upload:1"), "1.05 GB/s");
  EXPECT_EQ(rate("launch"), "1000 us");
}

TEST(Plans, FillTheSameValuesInPiecesAsInOne) {
  std::mt19937 random(2);
  for (const DeviceClaims& device : {small_cpu, large_gpu}) {
    for (const BufferPlan& buffer : plan_for(device, parse_case("lstm:3x21x19")).buffers) {
      if (buffer.role != Role::input) continue;
      std::vector<double> whole(buffer.elements);
      std::vector<double> pieces(buffer.elements);
      buffer.fill(0, whole);
      for (size_t at = 0, size = 0; at < pieces.size(); at += size) {
        size = std::min<size_t>(1 + random() % 100, pieces.size() - at);
        buffer.fill(static_cast<int64_t>(at), std::span(pieces).subspan(at, size));
      }
      EXPECT_EQ(whole, pieces);
    }
  }
}

TEST(Plans, AreRefusedBeforeTheyExhaustMemoryOrOverflowAnIndex) {
  EXPECT_EQ(fit("gemm:20000x20000x20000", small_cpu, 16 * gib), Outcome::ok);
  EXPECT_EQ(fit("gemm:20000x20000x20000", small_cpu, 2 * gib), Outcome::out_of_memory);
  EXPECT_EQ(fit("gemm:20000x20000x20000", large_gpu, 4 * gib), Outcome::ok);
  EXPECT_EQ(fit("gemm:200000x200000x200000", large_gpu, 999 * gib), Outcome::out_of_memory);
  EXPECT_EQ(fit("gemm:50000x50000x8", large_gpu, 999 * gib), Outcome::unsupported);
  EXPECT_EQ(fit("lstm:1x16777216x16777216", small_cpu, 16 * gib), Outcome::out_of_memory);
}

TEST(Suites, StartSmallAndTransposeDeepBench) {
  for (const std::string& name : suite_names()) {
    EXPECT_EQ(suite_named(name).cases.at(0).what, smallest_case()) << name;
  }
  const auto count = [](const char* suite, const char* text) {
    return std::ranges::count(suite_named(suite).cases, parse_case(text), &SuiteCase::what);
  };
  EXPECT_EQ(count("standard", "lstm:18x256x256"), 1);
  EXPECT_EQ(count("full", "gemm:8x512x500000"), 1);
  EXPECT_EQ(count("full", "gemm:16x1760x1760"), 1);
  EXPECT_EQ(count("full", "lstm:128x4096x4096"), 1);
}

}  // namespace
}  // namespace flopcheck
