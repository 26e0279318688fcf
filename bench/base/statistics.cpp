#include "bench/base/statistics.hpp"

#include <boost/math/distributions/students_t.hpp>

#include <cmath>
#include <numeric>

#include "bench/base/text.hpp"

namespace flopcheck {
namespace {

// Doubles are exact enough, and long doubles would take twice as long to compile.
using StudentsT = boost::math::students_t_distribution<
    double, boost::math::policies::policy<boost::math::policies::promote_double<false>>>;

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

double error_of_median(const Numbers& values) {
  return median_inefficiency * standard_deviation(values) /
         std::sqrt(static_cast<double>(values.size()));
}

double quantile(Numbers values, double share) {
  const auto place = std::lround(share * static_cast<double>(values.size() - 1));
  std::ranges::nth_element(values, values.begin() + place);
  return values.at(place);
}

double robust_deviation(Numbers values) {
  constexpr double normal_scale = 1.4826;
  const double centre = median(values);
  for (double& value : values) value = std::abs(value - centre);
  return normal_scale * median(std::move(values));
}

Numbers logarithms(Numbers values) {
  for (double& value : values) value = std::log(value);
  return values;
}

double t_quantile(double probability, double degrees_of_freedom) {
  // A fleet asks for the same few values a million times.
  thread_local std::map<std::pair<double, double>, double> known;
  const auto [entry, is_new] = known.try_emplace({probability, degrees_of_freedom});
  if (is_new) entry->second = boost::math::quantile(StudentsT(degrees_of_freedom), probability);
  return entry->second;
}

double normal_quantile(double probability) {
  constexpr double many = 1e5;
  return t_quantile(probability, many);
}

Variance operator+(const Variance& one, const Variance& other) {
  const double sum = one.value + other.value;
  const double denominator =
      one.value * one.value / one.freedom + other.value * other.value / other.freedom;
  return denominator > 0 ? Variance{sum, sum * sum / denominator} : Variance{sum};
}

Variance operator*(double factor, const Variance& variance) {
  return {factor * variance.value, variance.freedom};
}

double margin_of(const Variance& variance, double tail) {
  // Whole degrees of freedom, so that t_quantile() meets few different ones.
  constexpr double max_freedom = 200;
  return std::sqrt(variance.value) *
         t_quantile(1 - tail, std::round(std::clamp(variance.freedom, 1.0, max_freedom)));
}

TrimmedMean trimmed_mean(Numbers values) {
  std::ranges::sort(values);
  const auto cut = std::ssize(values) / 5;
  const Numbers middle(values.begin() + cut, values.end() - cut);
  if (middle.size() < 2) return {mean(middle)};
  for (double& value : values) value = std::clamp(value, middle.front(), middle.back());
  const double squares =
      std::pow(standard_deviation(values), 2) * static_cast<double>(values.size() - 1);
  const auto kept = static_cast<double>(middle.size());
  return {mean(middle), {squares / (kept * (kept - 1)), kept - 1}};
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
  const double factor =
      std::exp(t_quantile(0.975, count - 1) * error_of_median(logarithms(rounds)));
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
