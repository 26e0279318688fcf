#include <fmt/format.h>

#include "bench/workloads/families/packed.hpp"
#include "bench/workloads/gemm/gemm.hpp"

namespace flopcheck::gemm {
namespace {

struct Matrices {
  Argument a, b, c;
};

Matrices add_operands(Plan& plan, const Product& sizes, Precision precision) {
  const auto [m, n, k] = sizes;
  const auto [a, b] = Operands(precision);
  return {plan.add(Role::input, m * k, fill_from(a)), plan.add(Role::input, k * n, fill_from(b)),
          plan.add(Role::output, m * n)};
}

Plan packed_plan(const Product& sizes, const Schedule& schedule, const DeviceClaims& device) {
  const auto [m, n, k] = sizes;
  const Blocking block = block_plain_product(schedule, device, sizes);
  Plan plan{real_bytes(schedule)};
  const Matrices at = add_operands(plan, sizes, precision_of(schedule));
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

Plan tiled_plan(const Product& sizes, const Schedule& schedule, const DeviceClaims& device) {
  const auto [m, n, k] = sizes;
  const auto [tiles, parts] = choose_tiling(schedule, device, sizes);
  Plan plan{real_bytes(schedule)};
  const Matrices at = add_operands(plan, sizes, precision_of(schedule));
  const Argument out = parts > 1 ? plan.add(Role::scratch, parts * m * n) : at.c;
  plan.launches = {{"gemm_tiled",
                    {scalar(m), scalar(n), scalar(k), scalar(parts), at.a, at.b, out},
                    tiles * parts}};
  if (parts > 1) {
    plan.launches.push_back({"gemm_add_parts",
                             {scalar(m * n), scalar(parts), out, at.c},
                             divide_up(m * n, group_size(schedule))});
  }
  plan.split = fmt::format("parts={}", parts);
  return plan;
}

}  // namespace

Plan portable_plan(const Shape& shape, const Schedule& schedule, const DeviceClaims& device) {
  return (schedule.family == "packed" ? packed_plan : tiled_plan)(product(shape), schedule, device);
}

Plan library_plan(const Case& what, const DeviceClaims& /*device*/) {
  const auto [m, n, k] = product(what.shape);
  Plan plan{real_bytes_of(what.precision)};
  const Matrices at = add_operands(plan, {m, n, k}, what.precision);
  plan.launches = {{"gemm", {scalar(m), scalar(n), scalar(k), at.a, at.b, at.c}}};
  return plan;
}

}  // namespace flopcheck::gemm
