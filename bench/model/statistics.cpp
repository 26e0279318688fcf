#include "bench/model/statistics.hpp"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <numeric>

#include "bench/model/text.hpp"

namespace flopcheck {
namespace {

// For normal noise, the median of five values varies 1.2 times as much as their mean.
constexpr double median_inefficiency = 1.2;

}  // namespace

double median(Numbers values) {
  std::ranges::sort(values);
  return std::midpoint(values.at((values.size() - 1) / 2), values.at(values.size() / 2));
}

double mean(const Numbers& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double standard_deviation(const Numbers& values) {
  const double centre = mean(values);
  double squares = 0;
  for (const double value : values) squares += (value - centre) * (value - centre);
  return std::sqrt(squares / static_cast<double>(values.size() - 1));
}

Numbers logarithms(Numbers values) {
  for (double& value : values) value = std::log(value);
  return values;
}

double t_quantile(double probability, double degrees_of_freedom) {
  return boost::math::quantile(boost::math::students_t(degrees_of_freedom), probability);
}

std::string interval_text(const std::optional<Estimate>& estimate, const char* otherwise) {
  if (!estimate || !estimate->interval) return otherwise;
  return number_text(estimate->interval->low) + " to " + number_text(estimate->interval->high);
}

// Noise multiplies a rate, so the interval is symmetric in the logarithm.
Estimate estimate_from_rounds(const Numbers& rounds) {
  const double value = median(rounds);
  if (rounds.size() < 2) return {value, std::nullopt};
  const auto count = static_cast<double>(rounds.size());
  const double factor = std::exp(t_quantile(0.975, count - 1) * median_inefficiency *
                                 standard_deviation(logarithms(rounds)) / std::sqrt(count));
  return {value, Interval{value / factor, value * factor}};
}

Numbers rounds_giving(const Estimate& estimate) {
  // These have a mean of 0 and a standard deviation of 1.
  Numbers rounds = {-1, -1, 0, 1, 1};
  const Interval interval = estimate.interval.value();
  const double deviation = std::log(interval.high / interval.low) / 2 * std::sqrt(5.0) /
                           (t_quantile(0.975, 4) * median_inefficiency);
  for (double& round : rounds) round = estimate.value * std::exp(round * deviation);
  return rounds;
}

}  // namespace flopcheck
