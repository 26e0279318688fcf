#include "bench/compare/history/steps.hpp"

#include <gtest/gtest.h>

#include <random>

namespace flopcheck {
namespace {

// Noise of 3% in all, of which each value passes the share `memory` on to the next.
Numbers drifting(std::mt19937& random, size_t count, double memory) {
  std::normal_distribution<double> normal(0, 0.03 * std::sqrt(1 - memory * memory));
  Numbers values;
  for (double value = 0; values.size() < count;)
    values.push_back(value = memory * value + normal(random));
  return values;
}

TEST(Steps, AreNotFoundInNoiseEvenIfItHasMoods) {
  std::mt19937 random(1);
  size_t found = 0;
  for (int trial = 0; trial < 60; ++trial) {
    const Numbers values = drifting(random, 300, trial % 2 == 0 ? 0 : 0.7);
    found += find_steps(values, noise_of(values), 0.05, 60).size();
  }
  EXPECT_EQ(found, 0);
}

TEST(Steps, AreFoundWithinTwoRuns) {
  std::mt19937 random(2);
  for (int trial = 0; trial < 60; ++trial) {
    Numbers values = drifting(random, 200, 0);
    const size_t at = 30 + random() % 140;
    for (size_t index = at; index < values.size(); ++index) values[index] -= 0.15;
    const auto steps = find_steps(values, noise_of(values), 0.05, 60);
    ASSERT_EQ(steps.size(), 1);
    EXPECT_NEAR(steps[0], at, 2);
  }
}

}  // namespace
}  // namespace flopcheck
