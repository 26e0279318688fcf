// Row-major C (M by N) = A (M by K) * B (K by N).
#pragma once

#include "bench/model/case.hpp"
#include "bench/workloads/inputs.hpp"
#include "bench/workloads/workload.hpp"

namespace flopcheck::gemm {

// The precision holds every input exactly, so a right product has only the rounding of its sums.
struct Operands {
  explicit Operands(Precision precision)
      : a{1, 1, real_bytes_of(precision), narrow_bits_of(precision)},
        b{2, 1, a.real_bytes, a.significant_bits} {}
  RandomArray a, b;
};

inline Product product(const Shape& shape) {
  return {shape.at(0), shape.at(1), shape.at(2)};
}

Plan portable_plan(const Shape& shape, const Schedule& schedule, const DeviceClaims& device);
Plan library_plan(const Case& what, const DeviceClaims& device);
Checker reference(const Shape& shape, Precision precision = Precision::f32);

}  // namespace flopcheck::gemm
