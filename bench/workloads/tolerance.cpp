#include "bench/workloads/tolerance.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace flopcheck {
namespace {

constexpr double unit_roundoff = 0x1p-24;

// Summing in order, the least accurate order in use, gives about 0.3 u sqrt(depth). TF32 gives
// 4400 u at any depth. The floor covers short sums and the LSTM's activations.
constexpr double limit_per_root_depth = 2 * unit_roundoff;
constexpr double limit_floor = 16 * unit_roundoff;

// One value may stray this much further than the norm: more than 40 standard deviations.
constexpr double single_value_factor = 8;

// Tensor cores truncate their sums instead of rounding, so that error grows with the depth. A model
// that matches sums recorded on eight of NVIDIA's cards gives up to 0.027 u for each term.
constexpr double limit_per_truncated_term = unit_roundoff / 16;

// The norm of a handful of errors scatters nearly as widely as a single one.
double few_values_factor(int64_t count) {
  return 1 + 4 / std::sqrt(static_cast<double>(count));
}

}  // namespace

double error_limit(int64_t depth, Precision precision) {
  const auto terms = static_cast<double>(depth);
  const double limit = std::max(limit_floor, limit_per_root_depth * std::sqrt(terms));
  if (narrow_bits_of(precision) > 0) return limit + limit_per_truncated_term * terms;
  // A double is 29 bits finer, and the reference then rounds as much as the device does.
  return (precision == Precision::f64 ? 2 * 0x1p-29 : 1) * limit;
}

void Residuals::add(int64_t index, double got, double expected) {
  ++count_;
  if (!std::isfinite(got)) {
    if (not_finite_++ == 0) worst_ = {index, got, expected};
    return;
  }
  const double error = std::abs(got - expected);
  error_squares_ += error * error;
  expected_squares_ += expected * expected;
  if (not_finite_ == 0 && error > std::abs(worst_.got - worst_.expected)) {
    worst_ = {index, got, expected};
  }
}

Verification Residuals::judge(const std::function<std::string(int64_t)>& place) const {
  const auto example = [&] {
    return fmt::format("{} is {:.7g} and should be {:.7g}", place(worst_.index), worst_.got,
                       worst_.expected);
  };
  if (not_finite_ > 0) {
    return {Outcome::wrong_result, std::nullopt,
            fmt::format("{} of {} values were left unwritten or are not finite; {}", not_finite_,
                        count_, example())};
  }
  const auto count = static_cast<double>(count_);
  const double scale = std::max(typical_, std::sqrt(expected_squares_ / count));
  const double error = std::sqrt(error_squares_ / count) / scale;
  if (error > limit_ * few_values_factor(count_)) {
    return {Outcome::wrong_result, error,
            fmt::format("the relative error is {:.1e} and the limit {:.1e}; {}", error, limit_,
                        example())};
  }
  if (std::abs(worst_.got - worst_.expected) > single_value_factor * limit_ * scale) {
    return {Outcome::wrong_result, error, example()};
  }
  return {Outcome::ok, error, ""};
}

}  // namespace flopcheck
