#include <fmt/format.h>

#include "bench/workloads/families/joined_rows.hpp"
#include "bench/workloads/families/matrix.hpp"
#include "bench/workloads/families/packed.hpp"
#include "bench/workloads/families/tiled.hpp"
#include "bench/workloads/lstm/lstm.hpp"

namespace flopcheck::lstm {
namespace {

// The kernels' order of the gate columns: `run` units of i, then of f, g and o, then the next
// units. Returns the column's row in PyTorch's weights, or -1 for padding past the last unit.
int64_t gate_row(int64_t col, int64_t run, int64_t hidden) {
  const int64_t unit = col / (4 * run) * run + col % run;
  return unit < hidden ? col / run % 4 * hidden + unit : -1;
}

// The weight of a row of PyTorch's at a depth in x and then h; 0 for padding.
double weight_at(const Operands& operands, int64_t row, int64_t depth) {
  const int64_t inputs = operands.inputs, hidden = operands.hidden;
  if (row < 0 || depth >= inputs + hidden) return 0;
  return depth < inputs ? operands.input_weights[row * inputs + depth]
                        : operands.hidden_weights[row * hidden + depth - inputs];
}

// The weights as panels, each `panel` columns wide and I + H rows deep.
Fill fill_panels(const Operands& operands, int64_t run, int64_t panel) {
  return [=](int64_t offset, std::span<double> values) {
    const int64_t depth = operands.inputs + operands.hidden;
    std::vector<int64_t> rows(panel);
    for (size_t done = 0; done < values.size();) {
      const int64_t index = (offset + static_cast<int64_t>(done)) / (panel * depth);
      for (int64_t j = 0; j < panel; ++j)
        rows[j] = gate_row(index * panel + j, run, operands.hidden);
      const int64_t start = (offset + static_cast<int64_t>(done)) % (panel * depth);
      for (int64_t k = start / panel, j = start % panel; k < depth && done < values.size();
           ++done) {
        values[done] = weight_at(operands, rows[j], k);
        if (++j == panel) {
          j = 0;
          ++k;
        }
      }
    }
  };
}

// Panels in which each column has two depths side by side. x's and h's depths are each made even.
Fill fill_paired_panels(const Operands& operands, int64_t run, int64_t panel) {
  const int64_t inputs = operands.inputs, odd = inputs % 2;
  const int64_t pairs = divide_up(inputs, 2) + divide_up(operands.hidden, 2);
  return fill_rows(2 * panel, [=](int64_t row, int64_t at) {
    const int64_t depth = row % pairs * 2 + at % 2;
    if (odd == 1 && depth == inputs) return 0.0;
    return weight_at(operands, gate_row(row / pairs * panel + at / 2, run, operands.hidden),
                     depth < inputs ? depth : depth - odd);
  });
}

struct State {
  Argument x, h, c, h_next, c_next;
};

// x and h are stored in the type `factors`.
State add_state(Plan& plan, const Operands& operands, ElementType factors) {
  const int64_t size = operands.batch * operands.hidden;
  return {plan.add(Role::input, operands.batch * operands.inputs, fill_from(operands.x), factors),
          plan.add(Role::input, size, fill_from(operands.h), factors),
          plan.add(Role::input, size, fill_from(operands.c)), plan.add(Role::output, size),
          plan.add(Role::output, size)};
}

Argument add_panels(Plan& plan, const Operands& operands, int64_t run, int64_t panel) {
  const int64_t cols = 4 * round_up(operands.hidden, run);
  if (operands.factor_type == operands.type)
    return plan.add(Role::input, cols * (operands.inputs + operands.hidden),
                    fill_panels(operands, run, panel));
  return plan.add(Role::input, cols * (round_up(operands.inputs, 2) + round_up(operands.hidden, 2)),
                  fill_paired_panels(operands, run, panel), operands.factor_type);
}

Argument add_bias(Plan& plan, const Operands& operands, int64_t run) {
  return plan.add(Role::input, 4 * round_up(operands.hidden, run), fill_with([=](int64_t col) {
                    const int64_t row = gate_row(col, run, operands.hidden);
                    return row < 0 ? 0 : operands.bias[row];
                  }));
}

}  // namespace

Plan packed_plan(const Case& what, const Schedule& schedule, const DeviceClaims& device) {
  const Operands operands(what.shape, what.precision);
  const int64_t width = parameter(schedule, "VECTOR_WIDTH");
  const auto [rows, cols, depth] = product(what.shape);
  const Blocking block = block_packed_product(
      schedule, device, {rows, cols, packed_depth(depth, what.precision)}, 4 * width);
  Plan plan{operands.type};
  State at = add_state(plan, operands, operands.factor_type);
  const Argument weights = add_panels(plan, operands, width, panel_cols(schedule));
  const Argument bias = add_bias(plan, operands, width);
  if (is_16_bit(what.precision)) {
    at.x = joined_rows(plan, operands.batch, round_up(operands.inputs, 2), {at.x, operands.inputs});
    at.h = joined_rows(plan, operands.batch, round_up(operands.hidden, 2), {at.h, operands.hidden});
  }
  const Argument scratch = plan.add(Role::scratch, block.groups * block.rows * block.cols);
  plan.launches.push_back({"lstm_packed",
                           {scalar(operands.batch), scalar(operands.inputs),
                            scalar(operands.hidden), scalar(block.rows), scalar(block.cols),
                            scalar(block.depth), scalar(block.fetch_depth > 0 ? 1 : 0), at.x, at.h,
                            at.c, weights, bias, at.h_next, at.c_next, scratch},
                           block.groups});
  plan.split = fmt::format("block={}x{}x{}", block.rows, block.cols, block.depth);
  return plan;
}

Plan tiled_plan(const Case& what, const Schedule& schedule, const DeviceClaims& device) {
  const Operands operands(what.shape, what.precision);
  const int64_t units = operands.batch * operands.hidden;
  const auto [tiles, parts] = choose_tiling(schedule, device, product(what.shape));
  Plan plan{operands.type};
  const State at = add_state(plan, operands, operands.factor_type);
  const Argument weights = add_panels(plan, operands, 1, 4 * operands.hidden);
  const Argument bias = add_bias(plan, operands, 1);
  const Argument partial = plan.add(Role::scratch, parts > 1 ? parts * 4 * units : 4);
  plan.launches = {{"lstm_tiled",
                    {scalar(operands.batch), scalar(operands.inputs), scalar(operands.hidden),
                     scalar(parts), at.x, at.h, at.c, weights, bias, at.h_next, at.c_next, partial},
                    tiles * parts}};
  if (parts > 1) {
    plan.launches.push_back({"lstm_add_parts",
                             {scalar(operands.batch), scalar(operands.hidden), scalar(parts),
                              partial, at.c, bias, at.h_next, at.c_next},
                             divide_up(units, threads_per_tile(schedule))});
  }
  plan.split = fmt::format("parts={}", parts);
  return plan;
}

// Nobody can see which thread holds which sum, so the gates get a launch of their own.
Plan matrix_plan(const Case& what, const Schedule& schedule, const DeviceClaims& device) {
  const Operands operands(what.shape, what.precision);
  const int64_t batch = operands.batch, hidden = operands.hidden;
  const MatrixTiling tiling = choose_matrix_tiling(schedule, device, product(what.shape));
  const Product& padded = tiling.padded;
  Plan plan;
  const State at = add_state(plan, operands, operands.factor_type);
  const Argument weights =
      plan.add(Role::input, padded.cols * padded.depth,
               fill_rows(padded.depth,
                         [=](int64_t col, int64_t depth) {
                           return weight_at(operands, gate_row(col, 1, hidden), depth);
                         }),
               operands.factor_type);
  const Argument bias = add_bias(plan, operands, 1);
  const Argument rows =
      joined_rows(plan, batch, padded.depth, {at.x, operands.inputs}, RowsOf{at.h, hidden});
  const Argument sums = plan.add(Role::scratch, tiling.parts * tiling.part_size());
  plan.launches.push_back(matrix_product(tiling, batch, rows, weights, sums));
  plan.launches.push_back({"lstm_finish",
                           {scalar(batch * hidden), scalar(hidden), scalar(padded.cols / 4),
                            scalar(tiling.part_size() / 4), scalar(tiling.parts), sums, at.c, bias,
                            at.h_next, at.c_next},
                           finishing_groups(batch * hidden)});
  plan.split = fmt::format("parts={}", tiling.parts);
  return plan;
}

Plan library_plan(const Case& what, const DeviceClaims& /*device*/) {
  const Operands operands(what.shape, what.precision);
  const int64_t rows = 4 * operands.hidden;
  Plan plan{operands.type};
  const State at = add_state(plan, operands, operands.type);
  plan.launches = {
      {"lstm",
       {scalar(operands.batch), scalar(operands.inputs), scalar(operands.hidden), at.x, at.h, at.c,
        plan.add(Role::input, rows * operands.inputs, fill_from(operands.input_weights)),
        plan.add(Role::input, rows * operands.hidden, fill_from(operands.hidden_weights)),
        plan.add(Role::input, rows, fill_from(operands.bias)), at.h_next, at.c_next}}};
  return plan;
}

}  // namespace flopcheck::lstm
