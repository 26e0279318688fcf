// One forward step of an LSTM cell, for a batch of B, I inputs and H hidden units, as PyTorch's
// LSTMCell defines it with its two biases added into one.
#pragma once

#include "bench/workloads/inputs.hpp"
#include "bench/workloads/schedule.hpp"
#include "bench/workloads/tolerance.hpp"

namespace flopcheck::lstm {

// The operands in PyTorch's layout. The weights are scaled so that a gate's sum has unit variance:
// saturated gates would hide wrong sums.
struct Operands {
  Operands(const Shape& shape, Precision precision)
      : batch(shape.at(0)),
        inputs(shape.at(1)),
        hidden(shape.at(2)),
        type(info(precision).sum),
        factor_type(info(precision).input) {}

  int64_t batch, inputs, hidden;
  ElementType type;
  ElementType factor_type;  // Of x, h and the weights.
  float weight_scale = static_cast<float>(3 / std::sqrt(static_cast<double>(inputs + hidden)));
  RandomArray x{3, 1, factor_type};                          // B by I
  RandomArray h{4, 1, factor_type};                          // B by H
  RandomArray c{5, 1, type};                                 // B by H
  RandomArray input_weights{6, weight_scale, factor_type};   // 4H by I
  RandomArray hidden_weights{7, weight_scale, factor_type};  // 4H by H
  RandomArray bias{8, 0.5F, type};                           // 4H
};

inline Product product(const Shape& shape) {
  return {shape.at(0), 4 * shape.at(2), shape.at(1) + shape.at(2)};
}

// The outputs are the next h and the next c, in that order.
Plan packed_plan(const Case& what, const Schedule& schedule, const DeviceClaims& device);
Plan tiled_plan(const Case& what, const Schedule& schedule, const DeviceClaims& device);
Plan matrix_plan(const Case& what, const Schedule& schedule, const DeviceClaims& device);
Plan library_plan(const Case& what, const DeviceClaims& device);
Checker reference(const Shape& shape, Precision precision = Precision::f32,
                  Rounding rounding = Rounding::known);

}  // namespace flopcheck::lstm
