#include "bench/workloads/suite.hpp"

#include <limits>

#include "bench/base/errors.hpp"
#include "bench/model/burn.hpp"
#include "bench/workloads/workload.hpp"

namespace flopcheck {
namespace {

Case gemm_case(int64_t m, int64_t n, int64_t k) {
  return {"gemm", {m, n, k}};
}

Case lstm_case(int64_t batch, int64_t inputs, int64_t hidden) {
  return {"lstm", {batch, inputs, hidden}};
}

Case probe_case(const char* name, int64_t size) {
  return {name, {size}};
}

Case in_f64(Case what) {
  what.precision = Precision::f64;
  return what;
}

void add(Suite& suite, const std::vector<Case>& cases, bool off_host_only = false) {
  for (const Case& what : cases) {
    const auto known = std::ranges::find(suite.cases, what, &SuiteCase::what);
    if (known == suite.cases.end()) suite.cases.push_back({what, off_host_only});
  }
}

Suite quick() {
  Suite suite{"quick", 1, 2, 0.15, {}};
  add(suite, {smallest_case(), gemm_case(512, 512, 512), lstm_case(18, 256, 256)});
  add(suite, {gemm_case(2048, 2048, 2048)}, true);
  suite.once_per_card = true;
  suite.fits_probes = true;
  return suite;
}

Suite standard() {
  Suite suite{"standard", 5, 2, 0.25, {}};
  suite.host_slices_per_slice = 2;
  suite.max_probe_rounds = 3;
  suite.spare_time = 0.2;
  add(suite, {smallest_case(), gemm_case(256, 256, 256), gemm_case(1024, 1024, 1024),
              gemm_case(1023, 1025, 511), gemm_case(16, 1760, 1760), gemm_case(1760, 16, 1760),
              lstm_case(1, 512, 512), lstm_case(18, 256, 256), lstm_case(64, 512, 512),
              lstm_case(128, 1024, 1024)});
  add(suite, {gemm_case(4096, 4096, 4096), lstm_case(512, 1024, 1024)}, true);
  // 8 MiB stays in the last cache, as the data of the skinny cases does.
  add(suite, {probe_case("fma", 1024), probe_case("memory", 8), probe_case("memory", 128),
              probe_case("launch", 1)});
  add(suite,
      {probe_case("fma", 65536), probe_case("memory", 512), probe_case("upload", 16),
       probe_case("download", 16)},
      true);
  suite.library_cases = {smallest_case(), gemm_case(1024, 1024, 1024), gemm_case(4096, 4096, 4096)};
  return suite;
}

// Shapes from Baidu's DeepBench. Its GEMMs are column-major, so its M by N product is our N by M.
// Its LSTMs give a hidden size and a batch; the input is as wide as the hidden state.
Suite full() {
  Suite suite = standard();
  suite.name = "full";
  suite.max_launch_s = 5;
  add(suite, {gemm_case(8192, 8192, 8192)}, true);
  const std::vector<Shape> gemms = {
      {1760, 16, 1760}, {1760, 128, 1760}, {2560, 64, 2560}, {4096, 7000, 4096}, {5124, 9124, 2560},
      {35, 8457, 2048}, {1024, 700, 512},  {512, 8, 500000}, {5124, 700, 2048},  {3072, 1, 1024}};
  const std::vector<Shape> lstms = {{256, 1},  {256, 32},   {512, 1},   {512, 16},  {512, 128},
                                    {1024, 4}, {1024, 128}, {1536, 16}, {2048, 64}, {4096, 128}};
  for (const Shape& mnk : gemms) add(suite, {gemm_case(mnk[1], mnk[0], mnk[2])});
  for (const Shape& sizes : lstms) add(suite, {lstm_case(sizes[1], sizes[0], sizes[0])});
  add(suite, {in_f64(gemm_case(1024, 1024, 1024)), in_f64(lstm_case(64, 512, 512)),
              in_f64(probe_case("fma", 1024))});
  add(suite, {in_f64(gemm_case(4096, 4096, 4096)), in_f64(probe_case("fma", 65536))}, true);
  std::ranges::stable_sort(suite.cases, {},
                           [](const SuiteCase& entry) { return &workload_of(entry.what); });
  return suite;
}

std::vector<Suite> suites() {
  return {quick(), standard(), full()};
}

}  // namespace

Case smallest_case() {
  return gemm_case(32, 32, 32);
}

Strings suite_names() {
  Strings names;
  for (const Suite& suite : suites()) names.push_back(suite.name);
  return names;
}

Suite suite_named(std::string_view name) {
  for (const Suite& suite : suites()) {
    if (suite.name == name) return suite;
  }
  throw UsageError("unknown suite '" + std::string(name) + "'; the suites are " +
                   join(suite_names(), ", "));
}

Suite doctor_suite() {
  Suite suite{"doctor", 1, 1, quick().max_launch_s, {}};
  add(suite, {smallest_case()});
  add(suite, {gemm_case(2048, 2048, 2048)}, true);
  suite.places_cpus = false;
  suite.fits_probes = true;
  suite.reads_every_case = false;
  suite.gpu_slice_s = short_slice_s;
  return suite;
}

Suite burn_suite() {
  Suite suite = doctor_suite();
  suite.name = burn_suite_name;
  suite.cases = {{smallest_case()}};
  suite.runs_checks = false;
  suite.checks_launches = false;
  suite.places_cpus = true;
  return suite;
}

Suite custom_suite(const std::vector<Case>& cases) {
  Suite suite{"custom", 5, 3, std::numeric_limits<double>::infinity(), {}};
  suite.spare_time = 1;
  add(suite, cases);
  suite.runs_checks = false;
  return suite;
}

}  // namespace flopcheck
