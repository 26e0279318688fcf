#include "bench/workloads/suite.hpp"

#include "bench/base/errors.hpp"
#include "bench/workloads/traits.hpp"
#include "bench/workloads/workload.hpp"

namespace flopcheck {
namespace {

void add(Suite& suite, const Case& what, bool off_host_only = false) {
  const auto known = std::ranges::find(suite.cases, what, &SuiteCase::what);
  if (known == suite.cases.end()) suite.cases.push_back({what, off_host_only});
}

// The cases are separated by spaces.
void add(Suite& suite, std::string_view cases, bool off_host_only = false) {
  for (const std::string& text : split(cases, " ")) add(suite, parse_case(text), off_host_only);
}

void add_matrix_cases(Suite& suite, std::string_view cases, bool off_host_only = true) {
  for (const std::string& text : split(cases, " "))
    suite.matrix_cases.push_back({parse_case(text + ":bf16"), off_host_only});
}

Suite quick() {
  Suite suite{"quick", 1, 2, 0.15, {}};
  add(suite, "gemm:32x32x32 gemm:512x512x512 lstm:18x256x256");
  add(suite, "gemm:2048x2048x2048", true);
  suite.once_per_card = true;
  suite.fits_probes = true;
  suite.fits_matrix_cases = true;
  suite.matrix_slice_s = short_slice_s;
  return suite;
}

Suite standard() {
  Suite suite{"standard", 5, 2, 0.25, {}};
  suite.host_slices_per_slice = 2;
  suite.max_probe_rounds = 3;
  suite.spare_time = 0.2;
  add(suite, "gemm:32x32x32 gemm:256x256x256 gemm:1024x1024x1024 gemm:1023x1025x511");
  add(suite, "gemm:16x1760x1760 gemm:1760x16x1760");
  add(suite, "lstm:1x512x512 lstm:18x256x256 lstm:64x512x512 lstm:128x1024x1024");
  add(suite, "gemm:4096x4096x4096 lstm:512x1024x1024", true);
  // 8 MiB stays in the last cache, as the data of the skinny cases does.
  add(suite, "fma:1024 memory:8 memory:128 launch:1");
  add(suite, "fma:65536 memory:512 upload:16 download:16", true);
  // A transformer's layer: two products for 4096 tokens, and two for decoding 1 and 16 sequences.
  add_matrix_cases(suite, "gemm:4096x4096x4096 gemm:4096x8192x2048 gemm:1x4096x4096");
  add_matrix_cases(suite, "gemm:16x14336x4096 lstm:512x1024x1024");
  suite.fits_matrix_cases = true;
  for (const int64_t size : {32, 1024, 4096})
    suite.library_cases.push_back({"gemm", {size, size, size}});
  return suite;
}

// Shapes from Baidu's DeepBench. Its GEMMs are column-major, so its M by N product is our N by M.
// Its LSTMs give a hidden size and a batch; the input is as wide as the hidden state.
Suite full() {
  Suite suite = standard();
  suite.name = "full";
  suite.max_launch_s = 5;
  add(suite, "gemm:8192x8192x8192", true);
  const std::vector<Shape> gemms = {
      {1760, 16, 1760}, {1760, 128, 1760}, {2560, 64, 2560}, {4096, 7000, 4096}, {5124, 9124, 2560},
      {35, 8457, 2048}, {1024, 700, 512},  {512, 8, 500000}, {5124, 700, 2048},  {3072, 1, 1024}};
  const std::vector<Shape> lstms = {{256, 1},  {256, 32},   {512, 1},   {512, 16},  {512, 128},
                                    {1024, 4}, {1024, 128}, {1536, 16}, {2048, 64}, {4096, 128}};
  for (const Shape& mnk : gemms) add(suite, Case{"gemm", {mnk[1], mnk[0], mnk[2]}});
  for (const Shape& sizes : lstms) add(suite, Case{"lstm", {sizes[1], sizes[0], sizes[0]}});
  add(suite, "gemm:1024x1024x1024:f64 lstm:64x512x512:f64 fma:1024:f64");
  add(suite, "gemm:4096x4096x4096:f64 fma:65536:f64", true);
  add_matrix_cases(suite, "gemm:8192x8192x8192 gemm:4096x14336x4096 gemm:4096x4096x14336");
  add_matrix_cases(suite, "gemm:1024x1024x1024 gemm:1023x1025x511 lstm:64x512x512", false);
  std::ranges::stable_sort(suite.cases, {},
                           [](const SuiteCase& entry) { return &workload_of(entry.what); });
  return suite;
}

std::vector<Suite> suites() {
  return {quick(), standard(), full()};
}

}  // namespace

Case smallest_case() {
  return {"gemm", {32, 32, 32}};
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
  add(suite, smallest_case());
  add(suite, "gemm:2048x2048x2048", true);
  suite.places_cpus = false;
  suite.fits_probes = true;
  suite.reads_every_case = false;
  suite.gpu_slice_s = short_slice_s;
  // The card is warm by then, and only a large loss counts.
  suite.fits_matrix_cases = true;
  suite.matrix_slice_s = short_slice_s / 4;
  return suite;
}

Suite burn_suite() {
  Suite suite = doctor_suite();
  suite.name = burn_suite_name;
  suite.cases = {{smallest_case()}};
  suite.runs_checks = false;
  suite.checks_launches = false;
  suite.fits_matrix_cases = false;
  suite.places_cpus = true;
  return suite;
}

Suite custom_suite(const std::vector<Case>& cases) {
  Suite suite{"custom", 5, 3, std::numeric_limits<double>::infinity(), {}};
  suite.spare_time = 1;
  for (const Case& what : cases) add(suite, what);
  suite.runs_checks = false;
  return suite;
}

void add_all_library_cases(Suite& suite) {
  for (const SuiteCase& entry : suite.cases) {
    if (!is_probe(entry.what)) add_once(suite.library_cases, entry.what);
  }
}

}  // namespace flopcheck
