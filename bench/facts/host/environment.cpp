#include "bench/facts/host/environment.hpp"

#include <fmt/format.h>

#include <array>
#include <span>

#include "bench/facts/host/privacy.hpp"
#include "bench/facts/programs/known_packages.hpp"
#include "bench/os/files.hpp"
#include "bench/os/host.hpp"
#include "bench/os/quotas.hpp"
#include "bench/os/system.hpp"
#include "bench/os/variables.hpp"

namespace flopcheck {
namespace {

// Rows get published, so this is a list of what may be recorded, not of what may not.
constexpr std::array recorded_prefixes = {"CUDA_VISIBLE_DEVICES",
                                          "CUDA_DEVICE_ORDER",
                                          "CUDA_LAUNCH_BLOCKING",
                                          "CUDA_FORCE_PTX_JIT",
                                          "CUDA_MODULE_LOADING",
                                          "CUDA_CACHE_DISABLE",
                                          "NVIDIA_VISIBLE_DEVICES",
                                          "NVIDIA_DRIVER_CAPABILITIES",
                                          "NVIDIA_TF32_OVERRIDE",
                                          "OCL_ICD_",
                                          "OPENCL_",
                                          "POCL_",
                                          "RUSTICL_",
                                          "CL_CONFIG_",
                                          "LP_",
                                          "MESA_VK_",
                                          "DRI_PRIME",
                                          "RADV_",
                                          "ANV_",
                                          "OMP_",
                                          "GOMP_",
                                          "OPENBLAS_",
                                          "MKL_",
                                          "DNNL_",
                                          "ONEDNN_",
                                          "FLOPCHECK_OPENBLAS",
                                          "FLOPCHECK_MKL",
                                          "FLOPCHECK_ONEDNN",
                                          "FLOPCHECK_CLBLAST",
                                          "FLOPCHECK_CPU_ISA",
                                          "FLOPCHECK_CUBLAS",
                                          "FLOPCHECK_CUDNN",
                                          "CUBLAS_",
                                          "HSA_OVERRIDE_GFX_VERSION",
                                          "OverrideDefaultFP64Settings"};
// These are mostly paths, which a bug report needs and a dashboard does not.
constexpr std::array diagnostic_prefixes = {
    "LD_LIBRARY_PATH",    "LD_PRELOAD",       "CUDA_CACHE_",  "CUDA_DISABLE_",
    "CUDA_FORCE_JIT",     "CONDA_PREFIX",     "VIRTUAL_ENV",  "ROCR_VISIBLE_DEVICES",
    "GPU_DEVICE_ORDINAL", "ZE_AFFINITY_MASK", "KMP_AFFINITY", "HIP_VISIBLE_DEVICES",
    "CUDA_MPS_",          "BNB_CUDA_VERSION", "VK_",          "__VK_",
    "CUDA_PATH",          "CLON12_"};
constexpr std::array secret_words = {"KEY", "TOKEN", "SECRET", "PASS", "AUTH", "CREDENTIAL"};
constexpr size_t max_value_bytes = 300;

Properties variables_starting(std::span<const char* const> prefixes) {
  Properties variables = all_variables();
  std::erase_if(variables, [&](const auto& entry) {
    const std::string& name = entry.first;
    return std::ranges::none_of(prefixes,
                                [&](const char* start) { return name.starts_with(start); }) ||
           std::ranges::any_of(secret_words,
                               [&](const char* word) { return mentions(name, word); });
  });
  return variables;
}

}  // namespace

Properties describe_environment() {
  Properties facts = {{"kernel", kernel_release()},
                      {"cpu", cpu_model()},
                      {"usable_cpus", std::to_string(usable_cpu_count())}};
  if (const auto quota = cpu_quota()) facts["cpu_quota"] = fmt::format("{:g}", *quota);
  for (const auto& [name, value] : variables_starting(recorded_prefixes)) {
    facts[name] = without_own_names(value).substr(0, max_value_bytes);
  }
  return facts;
}

Properties diagnostic_variables() {
  Properties variables = variables_starting(recorded_prefixes);
  variables.merge(variables_starting(diagnostic_prefixes));
  // It is where Windows looks for libraries.
  if (this_system == System::windows) variables["PATH"] = environment_text("PATH");
  for (const CpuVariable& variable : cpu_variables())
    variables.merge(variables_starting({&variable.name, 1}));
  return variables;
}

}  // namespace flopcheck
