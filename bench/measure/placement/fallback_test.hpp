// The first test of a device: how fast it is, where its work is done, and whether many
// launches in a row are all right.
#pragma once

#include "bench/measure/at_once.hpp"
#include "bench/measure/cpu_reference.hpp"

namespace flopcheck {

struct FallbackTest {
  double gflops = 0;              // On the largest square GEMM tried; 0 if none ran.
  double f64_gflops = 0;          // The rate in f64, which is up to 64 times lower; 0 if not tried.
  std::optional<Result> failure;  // The first thing that went wrong, as a row.
};

// Also sets the device's signals and, unless the suite takes a CPU's word for it, its runs_on. The
// worker may be dead afterwards. With a pass, it waits to be alone before it reads the signals.
FallbackTest run_fallback_test(WorkerClient& worker, CpuReference& reference, DeviceRun& device,
                               const Suite& suite, Gate::Pass* pass);

// The seconds that one launch should take; 0 if the fallback test knows nothing.
double predict_launch_s(const FallbackTest& test, const Case& what);

// An FMA and a memory probe whose launches hide their overhead on this GPU. The rating decides
// where it can, so that every run of a healthy card, and of its twin, gets the same two.
std::vector<Case> fitting_probes(const FallbackTest& test, const Device& device);

}  // namespace flopcheck
