// The packed family's own exponential, against the C library's in double precision.
#include <gtest/gtest.h>

#include <cmath>

#include "kernels/host.hpp"

#define VECTOR_WIDTH 4
#define TILE_ROWS 6
#define TILE_VECTORS 2
#define DEPTH_UNROLL 1

namespace flopcheck::host_kernel::gates {
// clang-format off
#include "kernels/dialect.h"
#include "kernels/packed/core.h"
#include "kernels/packed/lstm.cl"
// clang-format on
[[maybe_unused]] constexpr auto unused_entry = lstm_packed;

namespace {

// The largest error in units of the last place, for magnitudes from 1e-12 to 39.
template <typename Ours, typename Exact>
double worst_ulp(Ours ours, Exact exact) {
  double worst = 0;
  for (int step = 0; step < 31300; ++step) {
    for (const double sign : {-1, 1}) {
      const auto x = static_cast<float>(sign * 1e-12 * std::exp(step * 1e-3));
      const double wanted = exact(double{x});
      const double ulp = std::ldexp(1.0, std::ilogb(wanted) - 23);
      worst = std::max(worst, std::abs(ours(VEC_SPLAT(x))[0] - wanted) / ulp);
    }
  }
  return worst;
}

TEST(Gates, AreWithinAFewUlp) {
  EXPECT_LT(worst_ulp([](vec x) { return gated_tanh(x, VEC_SPLAT(40)); },
                      [](double x) { return std::tanh(x); }),
            4);
  EXPECT_LT(worst_ulp([](vec x) { return gated(VEC_SPLAT(1), x); },
                      [](double x) { return 1 / (1 + std::exp(-x)); }),
            4);
}

TEST(Gates, SaturateAndKeepANaN) {
  EXPECT_EQ(gated_tanh(VEC_SPLAT(-1e30F), VEC_SPLAT(INFINITY))[0], -1);
  EXPECT_NEAR(gated_tanh(VEC_SPLAT(1e30F), VEC_SPLAT(-INFINITY))[0], 0, 1e-17);
  EXPECT_TRUE(std::isnan(gated_tanh(VEC_SPLAT(NAN), VEC_SPLAT(0))[0]));
  EXPECT_TRUE(std::isnan(gated(VEC_SPLAT(1), VEC_SPLAT(NAN))[0]));
}

}  // namespace
}  // namespace flopcheck::host_kernel::gates
