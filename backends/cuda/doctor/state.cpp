#include "backends/cuda/doctor/state.hpp"

#include "backends/cuda/doctor/cuda_errors.hpp"
#include "backends/cuda/doctor/facts.hpp"
#include "backends/cuda/doctor/versions.hpp"
#include "bench/machine/cards/cards.hpp"
#include "bench/machine/queries.hpp"
#include "bench/model/vendors.hpp"

namespace flopcheck {

bool cuda_is_down(const Run& run) {
  const NvidiaStart& cuda = cuda_start(run);
  const Backend* backend = find_backend(run.inventory, "cuda");
  return cuda.tried && cuda.gpus.empty() &&
         (backend == nullptr || (devices_of(*backend).empty() && !was_blocked(*backend))) &&
         ((cuda.status != 0 && cuda.status != cuda_no_device) || has_hardware_for(run, "cuda"));
}

bool cuda_library_is_missing(const Run& run) {
  const Library* library = found_library(run.machine.libraries, "libcuda.so.1");
  const bool placeholder =
      library != nullptr && library->empty_file && !run.machine.host.container.empty();
  return missing_file_in(cuda_start(run).load_error) == "libcuda.so.1" ||
         (placeholder && cuda_start(run).tried);
}

std::string cuda_start_text(const NvidiaStart& start) {
  if (start.outcome != Outcome::ok) return "a program that starts CUDA " + start.detail;
  if (!start.load_error.empty()) return start.load_error;
  return start.status == 0 ? "CUDA lists " + counted(start.gpus.size(), "GPU")
                           : cuda_failure_text("cuInit", start.status);
}

std::string cuda_library_release(const Run& run) {
  const Library* library = found_library(run.machine.libraries, "libcuda.so.1");
  return library == nullptr ? "" : driver_release_of(library->real_path);
}

Diagnosis stops_cuda(const Run& run, const std::string& summary, const std::string& evidence) {
  Diagnosis cause{cuda_subject, summary,
                  evidence + (evidence.empty() ? "" : "; ") + cuda_start_text(cuda_start(run))};
  // NVIDIA's OpenCL driver is built on libcuda.
  cause.disables = {device_with_id("cuda:nvidia:"), device_with_id("opencl:nvidia:")};
  if (plugin_is_loaded(run, "cuda")) cause.disables.push_back(cuda_subject);
  append(cause.disables, unreached_gpus(run, vendor_nvidia));
  for (const ProgramUse& program : programs_using(run, "CUDA"))
    cause.disables.push_back(program.subject);
  return cause;
}

}  // namespace flopcheck
