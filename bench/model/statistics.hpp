#pragma once

#include <optional>
#include <vector>

namespace flopcheck {

using Numbers = std::vector<double>;

// These need at least one value; the deviation needs two.
double median(Numbers values);
double mean(const Numbers& values);
double standard_deviation(const Numbers& values);
Numbers logarithms(Numbers values);

// The value below which Student's t falls with this probability.
double t_quantile(double probability, double degrees_of_freedom);

struct Interval {
  double low, high;
};

struct Estimate {
  double value = 0;
  std::optional<Interval> interval;  // 95%; nothing for a single round.
};

// The median of positive values, one for each round.
Estimate estimate_from_rounds(const Numbers& rounds);

}  // namespace flopcheck
