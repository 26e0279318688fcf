#include "bench/workloads/probes/probes.hpp"

#include "bench/workloads/workload.hpp"

namespace flopcheck::probes {

template <int64_t operations, int64_t bytes>
static Demand per_size(const Case& what) {
  const auto size = static_cast<double>(what.shape.at(0));
  return {size * operations, size * bytes};
}

std::vector<Workload> workloads() {
  const auto probe = [](const char* name, const char* legend, int64_t default_size, Unit unit,
                        auto demand, PlanFunction packed, PlanFunction tiled) {
    return Workload{.name = name,
                    .legend = legend,
                    .unit = unit,
                    .demand = demand,
                    .plans = {{"packed", packed}, {"tiled", tiled}},
                    .sample_shapes = {{1}, {128}},
                    .default_size = default_size};
  };
  const auto mib = per_size<0, 1 << 20>;
  Workload fma =
      probe("fma", "N", 1024, Unit::gflops, per_size<2 << 20, 0>, fma_packed_plan, fma_tiled_plan);
  fma.precisions.push_back(Precision::f64);
  Workload mma = fma;
  mma.name = "mma";
  mma.plans = {{"matrix", mma_plan}};
  mma.precisions = {Precision::f16, Precision::bf16};
  fma.library_plan = fma_library_plan;
  return {
      fma,
      mma,
      probe("memory", "MIB", 128, Unit::gigabytes_per_s, mib, memory_packed_plan,
            memory_tiled_plan),
      probe("upload", "MIB", 16, Unit::gigabytes_per_s, mib, upload_plan, upload_plan),
      probe("download", "MIB", 16, Unit::gigabytes_per_s, mib, download_plan, download_plan),
      probe("launch", "GROUPS", 1, Unit::microseconds, per_size<0, 0>, launch_plan, launch_plan)};
}

}  // namespace flopcheck::probes
