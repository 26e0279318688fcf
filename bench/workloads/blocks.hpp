// Double-precision views of the inputs and outputs, a bounded block at a time.
#pragma once

#include <Eigen/Core>

#include "bench/workloads/inputs.hpp"

namespace flopcheck {

using Matrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

struct Block {
  int64_t row, rows, col, cols;
};

// Visits a row-major matrix in blocks that are contiguous in memory and fit the L2 cache.
template <typename Visit>
void for_each_block(int64_t rows, int64_t cols, const Visit& visit) {
  constexpr int64_t block_elements = 1 << 17;
  const int64_t height = std::max<int64_t>(1, block_elements / cols);
  for (int64_t row = 0; row < rows; row += height) {
    for (int64_t col = 0; col < cols; col += block_elements) {
      visit(Block{row, std::min(height, rows - row), col, std::min(block_elements, cols - col)});
    }
  }
}

// A block of an input whose rows are `row_length` long.
inline Matrix block_of(const RandomArray& array, int64_t row_length, const Block& block) {
  Matrix values(block.rows, block.cols);
  for (int64_t row = 0; row < block.rows; ++row) {
    const int64_t start = (block.row + row) * row_length + block.col;
    for (int64_t col = 0; col < block.cols; ++col) values(row, col) = array[start + col];
  }
  return values;
}

// Calls visit(index, value) for each of an output's `count` elements.
template <typename Visit>
void for_each_output(const ReadOutput& read, size_t output, int64_t count, const Visit& visit) {
  std::vector<double> values;
  for_each_block(1, count, [&](const Block& block) {
    values.resize(block.cols);
    read(output, block.col, values);
    for (int64_t i = 0; i < block.cols; ++i) visit(block.col + i, values[i]);
  });
}

}  // namespace flopcheck
