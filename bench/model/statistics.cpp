#include "bench/model/statistics.hpp"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <numeric>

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

// Noise multiplies a rate, so the interval is symmetric in the logarithm.
Estimate estimate_from_rounds(const Numbers& rounds) {
  const double value = median(rounds);
  if (rounds.size() < 2) return {value, std::nullopt};
  const auto count = static_cast<double>(rounds.size());
  const double factor = std::exp(t_quantile(0.975, count - 1) * median_inefficiency *
                                 standard_deviation(logarithms(rounds)) / std::sqrt(count));
  return {value, Interval{value / factor, value * factor}};
}

}  // namespace flopcheck
