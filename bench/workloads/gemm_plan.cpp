#include <fmt/format.h>

#include "bench/workloads/gemm.hpp"

namespace flopcheck::gemm {
namespace {

struct Operands {
  Argument a, b, c;
};

Operands add_operands(Plan& plan, const Product& sizes) {
  const auto [m, n, k] = sizes;
  return {plan.add(Role::input, m * k, fill_from(a)), plan.add(Role::input, k * n, fill_from(b)),
          plan.add(Role::output, m * n)};
}

Plan packed_plan(const Product& sizes, const Schedule& schedule, const DeviceClaims& device) {
  const auto [m, n, k] = sizes;
  const int64_t panel = parameter(schedule, "TILE_VECTORS") * parameter(schedule, "VECTOR_WIDTH");
  const Blocking block = choose_blocking(schedule, device, sizes, panel, true);
  Plan plan;
  const Operands at = add_operands(plan, sizes);
  const Argument scratch = plan.add(
      Role::scratch, block.groups * std::min(k, parameter(schedule, "BLOCK_DEPTH")) * block.cols);
  plan.launches = {{"gemm_packed",
                    {number(m), number(n), number(k), number(block.rows), number(block.cols), at.a,
                     at.b, at.c, scratch},
                    block.groups}};
  plan.split = fmt::format("block={}x{}", block.rows, block.cols);
  return plan;
}

Plan tiled_plan(const Product& sizes, const Schedule& schedule, const DeviceClaims& device) {
  const auto [m, n, k] = sizes;
  const auto [tiles, parts] = choose_tiling(schedule, device, sizes);
  Plan plan;
  const Operands at = add_operands(plan, sizes);
  const Argument out = parts > 1 ? plan.add(Role::scratch, parts * m * n) : at.c;
  plan.launches = {{"gemm_tiled",
                    {number(m), number(n), number(k), number(parts), at.a, at.b, out},
                    tiles * parts}};
  if (parts > 1) {
    plan.launches.push_back({"gemm_add_parts",
                             {number(m * n), number(parts), out, at.c},
                             divide_up(m * n, group_size(schedule))});
  }
  plan.split = fmt::format("parts={}", parts);
  return plan;
}

}  // namespace

Plan portable_plan(const Shape& shape, const Schedule& schedule, const DeviceClaims& device) {
  return (schedule.family == "packed" ? packed_plan : tiled_plan)(product(shape), schedule, device);
}

Plan library_plan(const Shape& shape) {
  const auto [m, n, k] = product(shape);
  Plan plan;
  const Operands at = add_operands(plan, {m, n, k});
  plan.launches = {{"gemm", {number(m), number(n), number(k), at.a, at.b, at.c}}};
  return plan;
}

}  // namespace flopcheck::gemm
