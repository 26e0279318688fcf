// Row-major C (M by N) = A (M by K) * B (K by N).
#pragma once

#include "bench/workloads/inputs.hpp"
#include "bench/workloads/workload.hpp"

namespace flopcheck::gemm {

inline constexpr RandomArray a{1};
inline constexpr RandomArray b{2};

inline Product product(const Shape& shape) {
  return {shape.at(0), shape.at(1), shape.at(2)};
}

Plan portable_plan(const Shape& shape, const Schedule& schedule, const DeviceClaims& device);
Plan library_plan(const Shape& shape);
Checker reference(const Shape& shape, std::string_view precision = "f32");

}  // namespace flopcheck::gemm
