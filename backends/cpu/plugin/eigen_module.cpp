#include "backends/cpu/plugin/eigen_module.hpp"

#include <Eigen/Core>
#include <new>

namespace {

using Matrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Input = Eigen::Map<const Matrix>;
using Output = Eigen::Map<Matrix>;

struct Range {
  int64_t first, count;
};

Range piece_of(int64_t total, int64_t piece, int64_t pieces) {
  const int64_t first = total * piece / pieces;
  return {first, total * (piece + 1) / pieces - first};
}

}  // namespace

#define SPELLED(number) #number
#define VERSION_TEXT(world, major, minor) SPELLED(world) "." SPELLED(major) "." SPELLED(minor)

const char* flopcheck_eigen_version() {
  return VERSION_TEXT(EIGEN_WORLD_VERSION, EIGEN_MAJOR_VERSION, EIGEN_MINOR_VERSION);
}

bool flopcheck_eigen_gemm(const flopcheck::cpu::GemmOperands<float>& operands, int64_t piece,
                          int64_t pieces) try {
  const auto [m, n, k, a, b, c] = operands;
  const Range rows = m >= n ? piece_of(m, piece, pieces) : Range{0, m};
  const Range cols = m >= n ? Range{0, n} : piece_of(n, piece, pieces);
  Output(c, m, n).block(rows.first, cols.first, rows.count, cols.count).noalias() =
      Input(a, m, k).middleRows(rows.first, rows.count) *
      Input(b, k, n).middleCols(cols.first, cols.count);
  return true;
} catch (const std::bad_alloc&) {
  return false;
}

bool flopcheck_eigen_lstm(const flopcheck::cpu::LstmOperands& operands, int64_t piece,
                          int64_t pieces) try {
  const int64_t batch = operands.batch;
  const int64_t hidden = operands.hidden;
  const Range units = piece_of(hidden, piece, pieces);
  const Input input_weights(operands.input_weights, 4 * hidden, operands.inputs);
  const Input hidden_weights(operands.hidden_weights, 4 * hidden, hidden);

  Matrix gates[4];
  for (int64_t gate = 0; gate < 4; ++gate) {
    const int64_t first = gate * hidden + units.first;
    gates[gate] = Input(operands.bias + first, 1, units.count).replicate(batch, 1);
    gates[gate].noalias() += Input(operands.x, batch, operands.inputs) *
                             input_weights.middleRows(first, units.count).transpose();
    gates[gate].noalias() += Input(operands.h, batch, hidden) *
                             hidden_weights.middleRows(first, units.count).transpose();
  }

  const Input c(operands.c, batch, hidden);
  Output c_next(operands.c_next, batch, hidden);
  Output h_next(operands.h_next, batch, hidden);
  auto cell = c_next.middleCols(units.first, units.count).array();
  cell = gates[1].array().logistic() * c.middleCols(units.first, units.count).array() +
         gates[0].array().logistic() * gates[2].array().tanh();
  h_next.middleCols(units.first, units.count).array() = gates[3].array().logistic() * cell.tanh();
  return true;
} catch (const std::bad_alloc&) {
  return false;
}
