// Reads CUDA's facts.
#include "backends/cuda/doctor/cuda_errors.hpp"

#include "backends/cuda/doctor/facts.hpp"
#include "backends/cuda/doctor/state.hpp"
#include "bench/machine/libraries/library_search.hpp"
#include "bench/machine/queries.hpp"
#include "bench/measure/workers/driver_checks.hpp"
#include "bench/vendors/nvidia/stored.hpp"

namespace flopcheck {
namespace {

RawJson cuda_request(const char* library, bool unmasked = false) {
  return {{"op", "cuda"}, {"library", library}, {"unmasked", unmasked}};
}

// Starting CUDA on every GPU of a shared node is slow, so it is done only to answer a question.
bool mask_is_in_question(const Facts& facts) {
  const auto mask = variable(facts, "CUDA_VISIBLE_DEVICES");
  const NvidiaStart& start = cuda_start(facts);
  if (!mask || start.outcome != Outcome::ok || !start.load_error.empty()) return false;
  const std::vector<NvidiaGpu>& all = nvml_start(facts).gpus;
  return start.gpus.size() < std::max<size_t>(split(*mask, ",-").size(), 1) ||
         std::ranges::any_of(all, [&](const NvidiaGpu& gpu) { return gpu.name != all[0].name; });
}

}  // namespace

void read_cuda(Facts& facts, const LibrarySearch& search) {
  Libraries& libraries = facts.machine.libraries;
  libraries.push_back(search.find(cuda_library));
  if (this_system == System::windows) return;
  search.add_alternatives(libraries.back());
  libraries.push_back(search.find("libcuda.so"));
  edit_part<CudaFacts>(facts).unwritable_jit_cache = unwritable_jit_cache();
}

void add_start_failures(Facts& facts) {
  auto& cuda = edit_part<CudaFacts>(facts);
  for (NvidiaStart* start : {&cuda.start, &cuda.unversioned, &cuda.unmasked}) {
    if (start->status == 0) continue;
    start->failure = {"cuda", "cuInit", start->status};
    start->detail = cuda_failure_text("cuInit", start->status);
  }
}

void check_cuda(DriverChecks& checks, Facts& facts, CheckStep step) {
  auto& cuda = edit_part<CudaFacts>(facts);
  if (step == CheckStep::after_listing && mask_is_in_question(facts))
    checks.send(cuda_request(cuda_library, true), cuda.unmasked);
  if (step == CheckStep::last) add_start_failures(facts);
  if (step != CheckStep::while_listing) return;
  checks.send(cuda_request(cuda_library), cuda.start, holds_driver);
  const Library* driver = found_library(facts.machine.libraries, cuda_library);
  const Library* unversioned = found_library(facts.machine.libraries, "libcuda.so");
  if (unversioned != nullptr && (driver == nullptr || driver->real_path != unversioned->real_path))
    checks.send(cuda_request("libcuda.so"), cuda.unversioned);
}

}  // namespace flopcheck
