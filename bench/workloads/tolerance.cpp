#include "bench/workloads/tolerance.hpp"

#include <fmt/format.h>

#include "bench/model/vendors.hpp"
#include "bench/workloads/blocks.hpp"

namespace flopcheck {
namespace {

// In units of roundoff, u. Summing in order, the least accurate order in use, gives about
// 0.3 u sqrt(depth). TF32 gives 4400 u at any depth. The floor covers short sums and the LSTM's
// activations. The textbook limit, depth * u * sum|ab|, is too loose: it accepts TF32, and at a
// depth of 500,000 an output of zeros.
constexpr double limit_per_root_depth = 2;
constexpr double limit_floor = 16;

// One value may stray this much further than the norm: more than 40 standard deviations.
constexpr double single_value_factor = 8;

// With unknown rounding, sums that are as exact as f16 inputs serve any model. RDNA 3 is
// inexact even on small integers.
constexpr double rough_limit = 0x1p-10;
// Rounding spreads its errors evenly. So one value is then held to this multiple of the others'.
constexpr double limit_over_measured_error = 2;

// The norm of a handful of errors scatters nearly as widely as a single one.
double few_values_factor(int64_t count) {
  return 1 + 4 / std::sqrt(static_cast<double>(count));
}

}  // namespace

double error_limit(int64_t depth, Precision precision) {
  const auto terms = static_cast<double>(depth);
  const double roundoffs = std::max(limit_floor, limit_per_root_depth * std::sqrt(terms));
  return roundoffs * info(precision).unit_roundoff + terms * info(precision).error_per_term;
}

Rounding rounding_of(const DeviceClaims& device, Precision precision) {
  return is_16_bit(precision) && device.type != DeviceType::cpu && device.vendor_id != vendor_nvidia
             ? Rounding::unknown
             : Rounding::known;
}

Checker exact_checker(const BufferPlan& output) {
  return [output](const ReadOutput& read) {
    Verification verification{Outcome::ok, 0, ""};
    std::vector<double> got;
    std::vector<double> expected;
    for_each_block(1, output.elements, [&](const Block& block) {
      got.resize(block.cols);
      expected.resize(block.cols);
      read(0, block.col, got);
      output.fill(block.col, expected);
      const auto [wrong, right] = std::ranges::mismatch(got, expected);
      if (wrong == got.end() || verification.outcome != Outcome::ok) return;
      verification = {Outcome::wrong_result, std::nullopt,
                      fmt::format("value {} is {} and should be {}",
                                  block.col + (wrong - got.begin()), *wrong, *right)};
    });
    return verification;
  };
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
  const double limit =
      rounding_ == Rounding::known
          ? limit_
          : std::max(limit_, std::min(limit_over_measured_error * error, rough_limit));
  if (error > limit * few_values_factor(count_)) {
    return {Outcome::wrong_result, error,
            fmt::format("the relative error is {:.1e} and the limit {:.1e}; {}", error, limit,
                        example())};
  }
  if (std::abs(worst_.got - worst_.expected) > single_value_factor * limit * scale) {
    return {Outcome::wrong_result, error, example()};
  }
  return {Outcome::ok, error, ""};
}

}  // namespace flopcheck
