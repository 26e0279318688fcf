#include <fmt/format.h>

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

}  // namespace

Plan packed_plan(const Case& what, const Schedule& schedule, const DeviceClaims& device) {
  const auto [m, n, k] = product(what.shape);
  const Blocking block = block_plain_product(schedule, device, {m, n, k});
  Plan plan{info(what.precision).sum};
  const Matrices at = add_operands(plan, what);
  const Argument scratch =
      plan.add(Role::scratch,
               block.groups * (long_side * panel_cols(schedule) + block.depth * block.kept_cols));
  const Argument partial =
      block.parts > 1 ? plan.add(Role::scratch, (block.parts - 1) * m * n) : scratch;
  plan.launches = {
      {"gemm_part_packed",
       {scalar(m), scalar(n), scalar(k), scalar(block.part_depth), scalar(block.rows),
        scalar(block.cols), scalar(block.depth), scalar(block.band_rows), scalar(block.fetch_depth),
        scalar(block.kept_cols), scalar(block.packs ? 1 : 0), at.a, at.b, at.c, partial, scratch},
       block.groups}};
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

Plan library_plan(const Case& what, const DeviceClaims& /*device*/) {
  const auto [m, n, k] = product(what.shape);
  Plan plan{info(what.precision).sum};
  const Matrices at = add_operands(plan, what);
  plan.launches = {{"gemm", {scalar(m), scalar(n), scalar(k), at.a, at.b, at.c}}};
  return plan;
}

}  // namespace flopcheck::gemm
