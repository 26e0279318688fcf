#include <fmt/format.h>

#include <atomic>
#include <future>
#include <memory>

#include "bench/os/host.hpp"
#include "bench/workloads/blocks.hpp"
#include "bench/workloads/lstm/lstm.hpp"

namespace flopcheck::lstm {
namespace {

// One task's share of the batch and of the units, and the depth it multiplies at a time.
constexpr int64_t task_rows = 256;
constexpr int64_t task_units = 32;
constexpr int64_t step_depth = 256;
constexpr unsigned max_threads = 16;

// About the root mean square of h and c together.
constexpr double typical_state = 0.35;

using Expected = std::array<std::vector<double>, 2>;

// Adds state * weights^T for a block of rows and units. The four gates stand side by side.
void add_product(Matrix& gates, const RandomArray& state, const RandomArray& weights, int64_t depth,
                 int64_t hidden, const Block& block) {
  for (int64_t first = 0; first < depth; first += step_depth) {
    const int64_t count = std::min(step_depth, depth - first);
    Matrix stacked(4 * block.cols, count);
    for (int64_t gate = 0; gate < 4; ++gate) {
      stacked.middleRows(gate * block.cols, block.cols) =
          block_of(weights, depth, {gate * hidden + block.col, block.cols, first, count});
    }
    gates.noalias() +=
        block_of(state, depth, {block.row, block.rows, first, count}) * stacked.transpose();
  }
}

void compute_block(const Operands& operands, const Block& block, Expected& expected) {
  const int64_t hidden = operands.hidden;
  Matrix gates = Matrix::Zero(block.rows, 4 * block.cols);
  add_product(gates, operands.x, operands.input_weights, operands.inputs, hidden, block);
  add_product(gates, operands.h, operands.hidden_weights, hidden, hidden, block);

  const auto sigmoid = [](double value) { return 1 / (1 + std::exp(-value)); };
  for (int64_t row = 0; row < block.rows; ++row) {
    for (int64_t col = 0; col < block.cols; ++col) {
      const auto gate = [&](int64_t which) {
        return gates(row, which * block.cols + col) +
               operands.bias[which * hidden + block.col + col];
      };
      const int64_t at = (block.row + row) * hidden + block.col + col;
      const double cell = sigmoid(gate(1)) * operands.c[at] + sigmoid(gate(0)) * std::tanh(gate(2));
      expected[0][at] = sigmoid(gate(3)) * std::tanh(cell);
      expected[1][at] = cell;
    }
  }
}

// The gates are not linear, so there is no shortcut past the whole product.
Expected compute(const Operands& operands) {
  Expected expected;
  for (auto& state : expected) state.resize(operands.batch * operands.hidden);
  const int64_t across = divide_up(operands.hidden, task_units);
  const int64_t tasks = divide_up(operands.batch, task_rows) * across;
  std::atomic<int64_t> next = 0;
  const auto work = [&] {
    for (int64_t task = next++; task < tasks; task = next++) {
      const int64_t row = task / across * task_rows;
      const int64_t col = task % across * task_units;
      compute_block(operands,
                    {row, std::min(task_rows, operands.batch - row), col,
                     std::min(task_units, operands.hidden - col)},
                    expected);
    }
  };
  std::vector<std::future<void>> helpers;
  for (unsigned thread = 1; thread < std::min(usable_cpu_count(), max_threads); ++thread) {
    helpers.push_back(std::async(work));
  }
  work();
  for (auto& helper : helpers) helper.get();
  return expected;
}

}  // namespace

Checker reference(const Shape& shape, Precision precision, Rounding rounding) {
  const Operands operands(shape, precision);
  const auto expected = std::make_shared<const Expected>(compute(operands));
  const double limit = error_limit(operands.inputs + operands.hidden, precision);
  return [=](const ReadOutput& read) {
    const int64_t size = operands.batch * operands.hidden;
    Residuals residuals(typical_state, limit, rounding);
    for (int64_t output = 0; output < 2; ++output) {
      for_each_output(read, output, size, [&](int64_t index, double value) {
        residuals.add(output * size + index, value, (*expected)[output][index]);
      });
    }
    return residuals.judge([&](int64_t index) {
      return fmt::format("{}[{}][{}]", index < size ? "h" : "c", index % size / operands.hidden,
                         index % operands.hidden);
    });
  };
}

}  // namespace flopcheck::lstm
