// Decides whether the differences between an output and its reference are rounding or a fault.
#pragma once

#include "bench/model/sample.hpp"
#include "bench/workloads/plan.hpp"

namespace flopcheck {

// Holds the right answer, and can judge any number of outputs against it.
using Checker = std::function<Verification(const ReadOutput& read)>;

// For a plan with one output, which must equal the values of its `fill` exactly.
Checker exact_checker(const BufferPlan& output);

// The normwise relative error allowed for sums of `depth` random products.
double error_limit(int64_t depth, Precision precision);

// How a device adds. The matrix units of NVIDIA's GPUs and a CPU's instructions have been studied.
// Others round in ways that are not published: RDNA 3 is inexact even on small integers.
enum class Rounding { known, unknown };
Rounding rounding_of(const DeviceClaims& device, Precision precision);

// Collects differences one at a time.
class Residuals {
 public:
  // `typical` is the size that a value has on average. Errors are measured against it or against
  // the reference's root mean square, whichever is larger, so a sum that happens to cancel passes.
  // With unknown rounding, errors may pass the limit if they are small and evenly spread.
  Residuals(double typical, double limit, Rounding rounding)
      : typical_(typical), limit_(limit), rounding_(rounding) {}

  void add(int64_t index, double got, double expected);

  // `place` puts an index into words.
  Verification judge(const std::function<std::string(int64_t)>& place) const;

 private:
  struct Entry {
    int64_t index = 0;
    double got = 0;
    double expected = 0;
  };

  double typical_;
  double limit_;
  Rounding rounding_;
  int64_t count_ = 0;
  int64_t not_finite_ = 0;
  double error_squares_ = 0;
  double expected_squares_ = 0;
  Entry worst_;
};

}  // namespace flopcheck
