#include "bench/measure/sampler.hpp"

#include "bench/os/hidden_variables.hpp"

#include <benchmark/benchmark.h>

#include <exception>
#include <thread>
#include <vector>

namespace flopcheck {
namespace {

// The caller keeps its own record, failures included: SkipWithError can abort the process.
class SilentReporter final : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& /*context*/) override { return true; }
  void ReportRuns(const std::vector<Run>& /*runs*/) override {}
};

const std::thread::id main_thread = std::this_thread::get_id();

}  // namespace

void restore_benchmark_variables() {
  restore_hidden_variables();
}

void run_benchmark(const std::string& name, int iterations,
                   const std::function<double()>& iteration) {
  // The library has one list of benchmarks for the whole process.
  if (std::this_thread::get_id() != main_thread) {
    for (int done = 0; done < iterations; ++done) iteration();
    return;
  }
  std::exception_ptr failure;
  const auto body = [&](benchmark::State& state) {
    while (state.KeepRunning()) {
      try {
        if (!failure) state.SetIterationTime(iteration());
      } catch (...) {
        failure = std::current_exception();
      }
    }
  };
  // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the library owns what it registers.
  benchmark::RegisterBenchmark(name.c_str(), body)->UseManualTime()->Iterations(iterations);
  SilentReporter reporter;
  benchmark::RunSpecifiedBenchmarks(&reporter);
  benchmark::ClearRegisteredBenchmarks();
  if (failure) std::rethrow_exception(failure);
}

}  // namespace flopcheck
