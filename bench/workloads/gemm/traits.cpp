#include "bench/workloads/gemm/gemm.hpp"

#include "bench/workloads/workload.hpp"

namespace flopcheck::gemm {

static Demand demand(const Case& what) {
  const auto [m, n, k] = product(what.shape);
  const ElementType input = info(what.precision).input, sum = info(what.precision).sum;
  return {2 * static_cast<double>(m * n) * static_cast<double>(k),
          static_cast<double>((m * k + k * n) * input.bytes + m * n * sum.bytes)};
}

std::vector<Workload> workloads() {
  return {{.name = "gemm",
           .legend = "MxNxK",
           .demand = demand,
           .product = product,
           .plans = {{"packed", packed_plan}, {"tiled", tiled_plan}, {"matrix", matrix_plan}},
           .precisions = {Precision::f32, Precision::f64, Precision::tf32, Precision::f16,
                          Precision::bf16},
           .library_plan = library_plan,
           .reference = reference,
           .streamed_inputs = 2,
           .sample_shapes = three_size_samples}};
}

}  // namespace flopcheck::gemm
