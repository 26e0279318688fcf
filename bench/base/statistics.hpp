#pragma once

#include <limits>
#include <optional>
#include <string>
#include <vector>

namespace flopcheck {

using Numbers = std::vector<double>;

// These need at least one value; the standard deviation and the error need two.
double median(Numbers values);
double mean(const Numbers& values);
double standard_deviation(const Numbers& values);
double error_of_median(const Numbers& values);
// The value with this share of the others below it.
double quantile(Numbers values, double share);
// The median absolute deviation, scaled to match a standard deviation. Outliers do not move it.
double robust_deviation(Numbers values);
Numbers logarithms(Numbers values);

// The value below which Student's t falls with this probability.
double t_quantile(double probability, double degrees_of_freedom);

// The same for the normal distribution.
double normal_quantile(double probability);

// The estimated variance of an estimate, with its degrees of freedom.
struct Variance {
  double value = 0;
  double freedom = std::numeric_limits<double>::infinity();
};

// The variance of a sum of independent estimates, with Welch-Satterthwaite degrees of freedom.
Variance operator+(const Variance& one, const Variance& other);
Variance operator*(double factor, const Variance& variance);
// The one-sided margin of error, which is exceeded with the probability `tail`.
double margin_of(const Variance& variance, double tail);

struct TrimmedMean {
  double value = 0;
  Variance variance;  // 0 for a single value.
};

// The mean without the highest and the lowest fifth, and Yuen's estimate of its variance.
TrimmedMean trimmed_mean(Numbers values);

struct Interval {
  double low, high;
};

struct Estimate {
  double value = 0;
  std::optional<Interval> interval;  // 95%; nothing for a single round.
};

// "0.951 to 1.02", or `otherwise` if there is no interval.
std::string interval_text(const std::optional<Estimate>& estimate, const char* otherwise);

// The median of positive values, one for each round.
Estimate estimate_from_rounds(const Numbers& rounds);

// Five made-up rounds that give this estimate, for a file that stores only the estimate.
Numbers rounds_giving(const Estimate& estimate);

}  // namespace flopcheck
