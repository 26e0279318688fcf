#include <fmt/format.h>

#include "bench/workloads/blocks.hpp"
#include "bench/workloads/gemm/gemm.hpp"

namespace flopcheck::gemm {
namespace {

// Up to here the whole product takes milliseconds and a few megabytes.
constexpr double max_direct_work = 0x1p25;
constexpr int64_t max_direct_elements = 1 << 18;

// Two wrong elements in a row could cancel under one random vector, but hardly under two.
constexpr int64_t vector_count = 2;

double typical_element(int64_t k) {
  return input_rms * input_rms * std::sqrt(static_cast<double>(k));
}

// Some rows of the random vectors. No weight is near zero, so no column goes unchecked.
Matrix weights(int64_t first, int64_t count) {
  return block_of(RandomArray{9}, vector_count, {first, count, 0, vector_count})
      .unaryExpr([](double value) { return value + std::copysign(0.5, value); });
}

Checker direct_reference(int64_t m, int64_t n, int64_t k, Precision precision, Rounding rounding) {
  const auto [a, b] = Operands(precision);
  const double limit = error_limit(k, precision);
  Matrix expected = Matrix::Zero(m, n);
  const int64_t step = std::max<int64_t>(1, max_direct_elements / std::max(m, n));
  for (int64_t first = 0; first < k; first += step) {
    const int64_t depth = std::min(step, k - first);
    expected.noalias() +=
        block_of(a, k, {0, m, first, depth}) * block_of(b, n, {first, depth, 0, n});
  }
  return [=](const ReadOutput& read) {
    Residuals residuals(typical_element(k), limit, rounding);
    for_each_output(read, 0, m * n, [&](int64_t index, double value) {
      residuals.add(index, value, expected.data()[index]);
    });
    return residuals.judge(
        [&](int64_t index) { return fmt::format("C[{}][{}]", index / n, index % n); });
  };
}

// Compares C x with A (B x), which takes quadratic time. It catches one element that is off by
// 32 u sqrt(K N) of a typical one: 0.2% at 1024 cubed, and in 16 bits 1.2% at 4096 cubed.
Checker projected_reference(int64_t m, int64_t n, int64_t k, Precision precision,
                            Rounding rounding) {
  const Operands in(precision);
  // In f64, the rounding of our own sums along the rows counts too.
  const double limit = error_limit(precision == Precision::f64 ? k + n : k, precision);
  Matrix right = Matrix::Zero(k, vector_count);
  for_each_block(k, n, [&](const Block& block) {
    right.middleRows(block.row, block.rows).noalias() +=
        block_of(in.b, n, block) * weights(block.col, block.cols);
  });
  Matrix expected = Matrix::Zero(m, vector_count);
  for_each_block(m, k, [&](const Block& block) {
    expected.middleRows(block.row, block.rows).noalias() +=
        block_of(in.a, k, block) * right.middleRows(block.col, block.cols);
  });

  return [=, expected = std::move(expected)](const ReadOutput& read) {
    Residuals residuals(typical_element(k) * std::sqrt(static_cast<double>(n)), limit, rounding);
    Matrix values;
    Matrix got;
    for_each_block(m, n, [&](const Block& block) {
      values.resize(block.rows, block.cols);
      read(0, block.row * n + block.col, {values.data(), static_cast<size_t>(values.size())});
      if (block.col == 0) got = Matrix::Zero(block.rows, vector_count);
      got.noalias() += values * weights(block.col, block.cols);
      if (block.col + block.cols < n) return;
      for (int64_t i = 0; i < got.size(); ++i) {
        const int64_t index = block.row * vector_count + i;
        residuals.add(index, got.data()[i], expected.data()[index]);
      }
    });
    return residuals.judge([](int64_t index) {
      return fmt::format("the weighted sum of row {} of C", index / vector_count);
    });
  };
}

}  // namespace

Checker reference(const Shape& shape, Precision precision, Rounding rounding) {
  const auto [m, n, k] = product(shape);
  const bool small = m * n <= max_direct_elements &&
                     static_cast<double>(m * n) * static_cast<double>(k) <= max_direct_work;
  return (small ? direct_reference : projected_reference)(m, n, k, precision, rounding);
}

}  // namespace flopcheck::gemm
