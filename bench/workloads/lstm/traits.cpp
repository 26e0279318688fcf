#include "bench/workloads/lstm/lstm.hpp"

#include "bench/workloads/workload.hpp"

namespace flopcheck::lstm {

static Demand demand(const Case& what) {
  const auto [batch, gates, depth] = product(what.shape);
  const int64_t factors = (batch + gates) * depth;  // x, h and the weights.
  const int64_t others =
      3 * batch * what.shape.at(2) + gates;  // c, the next h and c, and the bias.
  return {2 * static_cast<double>(batch * gates) * static_cast<double>(depth),
          static_cast<double>(factors * info(what.precision).input.bytes +
                              others * real_bytes_of(what.precision))};
}

std::vector<Workload> workloads() {
  return {{.name = "lstm",
           .legend = "BxIxH",
           .demand = demand,
           .product = product,
           .plans = {{"packed", packed_plan}, {"tiled", tiled_plan}, {"matrix", matrix_plan}},
           .precisions = {Precision::f32, Precision::f64, Precision::f16, Precision::bf16},
           .library_plan = library_plan,
           .reference = reference,
           .streamed_inputs = 3,
           .sample_shapes = three_size_samples}};
}

}  // namespace flopcheck::lstm
