// Every packed schedule, whatever vectors this CPU has, on seeded shapes. Each buffer is exactly as
// long as its plan says, so a sanitized build sees any access past its end.
#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "bench/workloads/gemm/gemm.hpp"
#include "kernels/programs.hpp"

namespace flopcheck {
namespace {

bool is_compiled(const Schedule& schedule) {
  return schedule.family == "packed" && precision_of(schedule) != Precision::bf16;
}

// The inputs are small integers, so every order of summing gives the exact answer.
template <typename Real>
bool multiplies_exactly(const Schedule& schedule, const Product& sizes, std::mt19937& random) {
  const auto [m, n, k] = sizes;
  const Plan plan = gemm::packed_plan({"gemm", {m, n, k}, precision_of(schedule)}, schedule,
                                      {.compute_units = static_cast<uint32_t>(1 + random() % 5)});
  std::vector<std::vector<Real>> buffers;
  for (const BufferPlan& buffer : plan.buffers) {
    auto& values = buffers.emplace_back(buffer.elements, NAN);
    if (buffer.role == Role::input)
      std::ranges::generate(values, [&] { return static_cast<Real>(random() % 9) - 4; });
  }

  for (const Launch& launch : plan.launches) {
    std::vector<std::pair<int, Real*>> held(launch.arguments.size());
    std::vector<void*> addresses;
    for (const auto [is_buffer, value] : launch.arguments) {
      auto& [integer, pointer] = held[addresses.size()];
      integer = static_cast<int>(value);
      pointer = is_buffer ? buffers[value].data() : nullptr;
      addresses.push_back(is_buffer ? static_cast<void*>(&pointer) : &integer);
    }
    for (int group = 0; group < launch.groups; ++group) {
      host_kernel::place.group = group;
      host_kernel::find_entry(schedule.name, launch.kernel)->call(addresses.data());
    }
  }

  const Real* a = buffers[0].data();
  const Real* b = buffers[1].data();
  for (int64_t at = 0; at < m * n; ++at) {
    Real sum = 0;
    for (int64_t step = 0; step < k; ++step) sum += a[at / n * k + step] * b[step * n + at % n];
    if (sum != buffers[2][at]) return false;
  }
  return true;
}

TEST(PackedGemm, IsExactOnAnyShapeWithEverySchedule) {
  std::mt19937 random(5);
  const auto size = [&](unsigned bits) {
    return static_cast<int64_t>(1 + random() % (2U << random() % bits));
  };
  for (const Schedule& schedule : all_schedules()) {
    for (int trial = 0; is_compiled(schedule) && trial < 400; ++trial) {
      const Product sizes{size(8), size(9), size(12)};
      if (sizes.rows * sizes.cols * sizes.depth > 500'000) continue;
      const auto check =
          real_bytes(schedule) == 8 ? multiplies_exactly<double> : multiplies_exactly<float>;
      ASSERT_TRUE(check(schedule, sizes, random))
          << schedule.name << " " << shape_text({sizes.rows, sizes.cols, sizes.depth});
    }
  }
}

// Too large for the shapes above: a split depth, several bands, and columns that become dot
// products.
TEST(PackedGemm, IsExactWhereEachWayOfDividingTakesPart) {
  std::mt19937 random(6);
  for (const Schedule& schedule : all_schedules()) {
    if (!is_compiled(schedule)) continue;
    const auto check =
        real_bytes(schedule) == 8 ? multiplies_exactly<double> : multiplies_exactly<float>;
    for (int64_t cols = 1; cols < 16; ++cols) {
      for (const Product& sizes : {Product{20 + cols, cols, 1000 + cols},
                                   {80 + 7 * cols, 64 + 4 * cols, 40 + cols},
                                   {cols, 128 + 5 * cols, 700 + cols}}) {
        ASSERT_TRUE(check(schedule, sizes, random))
            << schedule.name << " " << shape_text({sizes.rows, sizes.cols, sizes.depth});
      }
    }
  }
}

}  // namespace
}  // namespace flopcheck
