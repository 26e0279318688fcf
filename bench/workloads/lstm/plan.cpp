#include <fmt/format.h>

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

// The weights as panels, each `panel` columns wide and I + H rows deep.
Fill fill_panels(const Operands& operands, int64_t run, int64_t panel) {
  return [=](int64_t offset, std::span<double> values) {
    const int64_t inputs = operands.inputs;
    const int64_t depth = inputs + operands.hidden;
    std::vector<int64_t> rows(panel);
    for (size_t done = 0; done < values.size();) {
      const int64_t index = (offset + static_cast<int64_t>(done)) / (panel * depth);
      for (int64_t j = 0; j < panel; ++j)
        rows[j] = gate_row(index * panel + j, run, operands.hidden);
      const int64_t start = (offset + static_cast<int64_t>(done)) % (panel * depth);
      for (int64_t k = start / panel, j = start % panel; k < depth && done < values.size();
           ++done) {
        const int64_t row = rows[j];
        values[done] = row < 0      ? 0
                       : k < inputs ? operands.input_weights[row * inputs + k]
                                    : operands.hidden_weights[row * operands.hidden + k - inputs];
        if (++j == panel) {
          j = 0;
          ++k;
        }
      }
    }
  };
}

struct State {
  Argument x, h, c, h_next, c_next;
};

State add_state(Plan& plan, const Operands& operands) {
  const int64_t size = operands.batch * operands.hidden;
  return {plan.add(Role::input, operands.batch * operands.inputs, fill_from(operands.x)),
          plan.add(Role::input, size, fill_from(operands.h)),
          plan.add(Role::input, size, fill_from(operands.c)), plan.add(Role::output, size),
          plan.add(Role::output, size)};
}

struct Parameters {
  Argument weights, bias;
};

Parameters add_parameters(Plan& plan, const Operands& operands, int64_t run, int64_t panel) {
  const int64_t cols = 4 * round_up(operands.hidden, run);
  return {plan.add(Role::input, cols * (operands.inputs + operands.hidden),
                   fill_panels(operands, run, panel)),
          plan.add(Role::input, cols, fill_with([=](int64_t col) {
                     const int64_t row = gate_row(col, run, operands.hidden);
                     return row < 0 ? 0 : operands.bias[row];
                   }))};
}

}  // namespace

Plan packed_plan(const Case& what, const Schedule& schedule, const DeviceClaims& device) {
  const Operands operands(what.shape, what.precision);
  const int64_t width = parameter(schedule, "VECTOR_WIDTH");
  const Blocking block = block_packed_product(schedule, device, product(what.shape), 4 * width);
  Plan plan{operands.type};
  const State at = add_state(plan, operands);
  const auto [weights, bias] = add_parameters(plan, operands, width, panel_cols(schedule));
  const Argument scratch = plan.add(Role::scratch, block.groups * block.rows * block.cols);
  plan.launches = {{"lstm_packed",
                    {scalar(operands.batch), scalar(operands.inputs), scalar(operands.hidden),
                     scalar(block.rows), scalar(block.cols), scalar(block.depth),
                     scalar(block.fetch_depth > 0 ? 1 : 0), at.x, at.h, at.c, weights, bias,
                     at.h_next, at.c_next, scratch},
                    block.groups}};
  plan.split = fmt::format("block={}x{}x{}", block.rows, block.cols, block.depth);
  return plan;
}

Plan tiled_plan(const Case& what, const Schedule& schedule, const DeviceClaims& device) {
  const Operands operands(what.shape, what.precision);
  const int64_t units = operands.batch * operands.hidden;
  const auto [tiles, parts] = choose_tiling(schedule, device, product(what.shape));
  Plan plan{operands.type};
  const State at = add_state(plan, operands);
  const auto [weights, bias] = add_parameters(plan, operands, 1, 4 * operands.hidden);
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

Plan library_plan(const Case& what, const DeviceClaims& /*device*/) {
  const Operands operands(what.shape, what.precision);
  const int64_t rows = 4 * operands.hidden;
  Plan plan{operands.type};
  const State at = add_state(plan, operands);
  plan.launches = {
      {"lstm",
       {scalar(operands.batch), scalar(operands.inputs), scalar(operands.hidden), at.x, at.h, at.c,
        plan.add(Role::input, rows * operands.inputs, fill_from(operands.input_weights)),
        plan.add(Role::input, rows * operands.hidden, fill_from(operands.hidden_weights)),
        plan.add(Role::input, rows, fill_from(operands.bias)), at.h_next, at.c_next}}};
  return plan;
}

}  // namespace flopcheck::lstm
