#include <fmt/format.h>

#include "bench/workloads/families/joined_rows.hpp"
#include "bench/workloads/families/matrix.hpp"
#include "bench/workloads/families/packed.hpp"
#include "bench/workloads/families/tiled.hpp"
#include "bench/workloads/gemm/gemm.hpp"

namespace flopcheck::gemm {
namespace {

struct Matrices {
  Argument a, b, c;
};

// The inputs are stored in the type of the sums, as plugin.h promises a library.
Matrices add_operands(Plan& plan, const Case& what) {
  const auto [m, n, k] = product(what.shape);
  const auto [a, b] = Operands(what.precision);
  return {plan.add(Role::input, m * k, fill_from(a)), plan.add(Role::input, k * n, fill_from(b)),
          plan.add(Role::output, m * n)};
}

// B is taken as weights, which are laid out once: here, each column has two depths side by side.
Matrices add_paired_operands(Plan& plan, const Case& what) {
  const Product sizes = product(what.shape);
  const auto [m, n, k] = sizes;
  const Operands in(what.precision);
  const Argument a = plan.add(Role::input, m * k, fill_from(in.a), in.a.type);
  const Argument b =
      plan.add(Role::input, round_up(k, 2) * n,
               fill_rows(2 * n,
                         [=](int64_t pair, int64_t at) {
                           const int64_t depth = 2 * pair + at % 2;
                           return depth < sizes.depth ? in.b[depth * sizes.cols + at / 2] : 0;
                         }),
               in.b.type);
  const Argument c = plan.add(Role::output, m * n);
  return {joined_rows(plan, m, round_up(k, 2), {a, k}), b, c};
}

}  // namespace

Plan packed_plan(const Case& what, const Schedule& schedule, const DeviceClaims& device) {
  const auto [m, n, depth] = product(what.shape);
  const int64_t k = packed_depth(depth, what.precision);
  const Blocking block = block_plain_product(schedule, device, {m, n, k});
  Plan plan{info(what.precision).sum};
  const Matrices at = (is_16_bit(what.precision) ? add_paired_operands : add_operands)(plan, what);
  const Argument scratch =
      plan.add(Role::scratch,
               block.groups * (long_side * panel_cols(schedule) + block.depth * block.kept_cols));
  const Argument partial =
      block.parts > 1 ? plan.add(Role::scratch, (block.parts - 1) * m * n) : scratch;
  plan.launches.push_back(
      {"gemm_part_packed",
       {scalar(m), scalar(n), scalar(k), scalar(block.part_depth), scalar(block.rows),
        scalar(block.cols), scalar(block.depth), scalar(block.band_rows), scalar(block.fetch_depth),
        scalar(block.kept_cols), scalar(block.packs ? 1 : 0), at.a, at.b, at.c, partial, scratch},
       block.groups});
  if (block.parts > 1) {
    plan.launches.push_back(
        {"gemm_add_parts",
         {scalar(m * n), scalar(block.sum_share), scalar(block.parts), partial, at.c},
         divide_up(m * n, block.sum_share)});
  }
  plan.split = fmt::format("block={}x{}x{}", block.rows, block.cols, block.depth);
  if (block.parts > 1) plan.split += fmt::format(" parts={}", block.parts);
  return plan;
}

Plan tiled_plan(const Case& what, const Schedule& schedule, const DeviceClaims& device) {
  const auto [m, n, k] = product(what.shape);
  const auto [tiles, parts] = choose_tiling(schedule, device, {m, n, k});
  Plan plan{info(what.precision).sum};
  const Matrices at = add_operands(plan, what);
  const Argument out = parts > 1 ? plan.add(Role::scratch, parts * m * n) : at.c;
  plan.launches = {{"gemm_tiled",
                    {scalar(m), scalar(n), scalar(k), scalar(parts), at.a, at.b, out},
                    tiles * parts}};
  if (parts > 1) {
    plan.launches.push_back({"gemm_add_parts",
                             {scalar(m * n), scalar(parts), out, at.c},
                             divide_up(m * n, threads_per_tile(schedule))});
  }
  plan.split = fmt::format("parts={}", parts);
  return plan;
}

Plan matrix_plan(const Case& what, const Schedule& schedule, const DeviceClaims& device) {
  const Product sizes = product(what.shape);
  const auto [m, n, k] = sizes;
  const MatrixTiling tiling = choose_matrix_tiling(schedule, device, sizes);
  const Product& padded = tiling.padded;
  const Operands in(what.precision);
  Plan plan;
  const Argument a = plan.add(Role::input, m * k, fill_from(in.a), in.a.type);
  const Argument b = plan.add(Role::input, padded.cols * padded.depth,
                              fill_rows(padded.depth,
                                        [=](int64_t col, int64_t depth) {
                                          return col < sizes.cols && depth < sizes.depth
                                                     ? in.b[depth * sizes.cols + col]
                                                     : 0;
                                        }),
                              in.b.type);
  const Argument c = plan.add(Role::output, m * n);
  const Argument rows = joined_rows(plan, m, padded.depth, {a, k});
  const Argument sums =
      tiling.has_dense_output ? c : plan.add(Role::scratch, tiling.parts * tiling.part_size());
  plan.launches.push_back(matrix_product(tiling, m, rows, b, sums));
  if (!tiling.has_dense_output) {
    plan.launches.push_back({"gemm_finish",
                             {scalar(m * n), scalar(n), scalar(padded.cols),
                              scalar(tiling.part_size()), scalar(tiling.parts), sums, c},
                             finishing_groups(m * n)});
  }
  plan.split = fmt::format("parts={}", tiling.parts);
  return plan;
}

Plan library_plan(const Case& what, const DeviceClaims& /*device*/) {
  const auto [m, n, k] = product(what.shape);
  Plan plan{info(what.precision).sum};
  const Matrices at = add_operands(plan, what);
  plan.launches = {{"gemm", {scalar(m), scalar(n), scalar(k), at.a, at.b, at.c}}};
  return plan;
}

}  // namespace flopcheck::gemm
