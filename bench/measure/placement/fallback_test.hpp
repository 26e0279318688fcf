// The first test of a device: how fast it is, where its work is done, and whether many
// launches in a row are all right.
#pragma once

#include "bench/measure/at_once.hpp"
#include "bench/measure/cpu_reference.hpp"

namespace flopcheck {

struct FallbackTest {
  double gflops = 0;              // On the largest square GEMM tried; 0 if none ran.
  double f64_gflops = 0;          // The rate in f64, which is up to 64 times lower; 0 if not tried.
  double matrix_gflops = 0;       // Likewise with 16-bit inputs, which a driver may emulate.
  std::optional<Result> failure;  // The first thing that went wrong, as a row.
};

// Also sets the device's signals and, unless the suite takes a CPU's word for it, its runs_on. The
// worker may be dead afterwards. With a pass, it waits to be alone before it reads the signals.
FallbackTest run_fallback_test(WorkerClient& worker, CpuReference& reference, DeviceRun& device,
                               const Suite& suite, Gate::Pass* pass);

// Finds whether GEMM in this precision is slower than in f32, and gives the lower rate.
double climb_to_f32_rate(WorkerClient& worker, CpuReference& reference, DeviceRun& device,
                         Precision precision, double f32_gflops);

// The seconds that one launch should take; 0 if the fallback test knows nothing.
double predict_launch_s(const FallbackTest& test, const Case& what);

// An FMA and a memory probe whose launches hide their overhead on this GPU. The rating decides
// where it can, so that every run of a healthy card, and of its twin, gets the same two.
std::vector<Case> fitting_probes(const FallbackTest& test, const Device& device);
// Likewise an MMA probe and a square GEMM, in each 16-bit precision that it has.
std::vector<Case> fitting_matrix_cases(const FallbackTest& test, const Device& device);

}  // namespace flopcheck
