#include "bench/measure/sampler.hpp"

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

// It runs before the C library and the sanitizers are ready, so it may call nothing.
__attribute__((no_sanitize("address", "undefined"))) bool begins_with(const char* text,
                                                                      const char* prefix) {
  for (; *prefix != '\0'; ++text, ++prefix) {
    if (*text != *prefix) return false;
  }
  return true;
}

const std::thread::id main_thread = std::this_thread::get_id();

constexpr size_t max_hidden = 256;
char* hidden_variables[max_hidden];
size_t hidden_count = 0;

// The library takes its flags' defaults from BENCHMARK_* and V while it is being loaded, before
// main. They could filter or repeat our benchmarks, or print, so they are removed earlier still.
__attribute__((no_sanitize("address", "undefined"))) void hide_benchmark_variables(
    int /*argc*/, char** /*argv*/, char** environment) {
  char** kept = environment;
  for (char** entry = environment; *entry != nullptr; ++entry) {
    if (!begins_with(*entry, "BENCHMARK_") && !begins_with(*entry, "V=")) {
      *kept++ = *entry;
    } else if (hidden_count < max_hidden) {
      hidden_variables[hidden_count++] = *entry;
    }
  }
  *kept = nullptr;
}

[[gnu::used, gnu::section(".preinit_array")]] const auto early_hook = &hide_benchmark_variables;

}  // namespace

void restore_benchmark_variables() {
  for (size_t index = 0; index < hidden_count; ++index) putenv(hidden_variables[index]);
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
