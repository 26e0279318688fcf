// Row-major C (M by N) = A (M by K) * B (K by N).
#pragma once

#include "bench/workloads/inputs.hpp"
#include "bench/workloads/schedule.hpp"
#include "bench/workloads/tolerance.hpp"

namespace flopcheck::gemm {

// Every input is exact in its type, so a right product has only the rounding of its sums.
struct Operands {
  explicit Operands(Precision precision) : a{1, 1, info(precision).input}, b{2, 1, a.type} {}
  RandomArray a, b;
};

inline Product product(const Shape& shape) {
  return {shape.at(0), shape.at(1), shape.at(2)};
}

Plan packed_plan(const Case& what, const Schedule& schedule, const DeviceClaims& device);
Plan tiled_plan(const Case& what, const Schedule& schedule, const DeviceClaims& device);
Plan matrix_plan(const Case& what, const Schedule& schedule, const DeviceClaims& device);
Plan library_plan(const Case& what, const DeviceClaims& device);
Checker reference(const Shape& shape, Precision precision = Precision::f32,
                  Rounding rounding = Rounding::known);

}  // namespace flopcheck::gemm
