#include "bench/workloads/lstm/lstm.hpp"

#include "bench/workloads/workload.hpp"

namespace flopcheck::lstm {

static Demand demand(const Case& what) {
  const auto [batch, gates, depth] = product(what.shape);
  // x and h, then c with the next h and c, then the weights and the bias.
  const int64_t elements = batch * depth + 3 * batch * what.shape.at(2) + gates * (depth + 1);
  return {2 * static_cast<double>(batch * gates) * static_cast<double>(depth),
          static_cast<double>(elements * real_bytes_of(what.precision))};
}

std::vector<Workload> workloads() {
  return {{.name = "lstm",
           .legend = "BxIxH",
           .demand = demand,
           .product = product,
           .plans = {{"packed", packed_plan}, {"tiled", tiled_plan}},
           .library_plan = library_plan,
           .reference = reference,
           .streamed_inputs = 3,
           .sample_shapes = three_size_samples}};
}

}  // namespace flopcheck::lstm
