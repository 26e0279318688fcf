#include "bench/machine/host/environment.hpp"

#include <fmt/format.h>

#include "bench/machine/host/own_names.hpp"
#include "bench/os/files.hpp"
#include "bench/os/host.hpp"
#include "bench/os/quotas.hpp"
#include "bench/os/system.hpp"
#include "bench/os/variables.hpp"
#include "bench/programs/python/known_packages.hpp"

namespace flopcheck {
namespace {

// Rows get published, so only the variables that are listed here keep their values.
const Strings steering_variables = split(
    "CUDA_VISIBLE_DEVICES CUDA_DEVICE_ORDER CUDA_LAUNCH_BLOCKING CUDA_FORCE_PTX_JIT "
    "CUDA_MODULE_LOADING CUDA_CACHE_DISABLE NVIDIA_VISIBLE_DEVICES NVIDIA_DRIVER_CAPABILITIES "
    "NVIDIA_TF32_OVERRIDE CUBLAS_WORKSPACE_CONFIG CUBLAS_EMULATE_SINGLE_PRECISION "
    "OCL_ICD_VENDORS OCL_ICD_FILENAMES OCL_ICD_PLATFORM_SORT OCL_ICD_DEFAULT_PLATFORM "
    "OPENCL_VENDOR_PATH OPENCL_LAYERS POCL_DEVICES POCL_CACHE_DIR POCL_KERNEL_CACHE POCL_AFFINITY "
    "POCL_CPU_MAX_CU_COUNT POCL_MAX_COMPUTE_UNITS POCL_MAX_PTHREAD_COUNT POCL_MEMORY_LIMIT "
    "POCL_LLVM_CPU_NAME POCL_KERNELLIB_NAME POCL_WORK_GROUP_METHOD POCL_MAX_WORK_GROUP_SIZE "
    "POCL_EXTRA_BUILD_FLAGS POCL_DEBUG RUSTICL_ENABLE RUSTICL_FEATURES RUSTICL_DEVICE_TYPE "
    "RUSTICL_CL_VERSION RUSTICL_DEBUG CL_CONFIG_CPU_TARGET_ARCH CL_CONFIG_USE_VECTORIZER LP_CL "
    "LP_NUM_THREADS LP_NATIVE_VECTOR_WIDTH MESA_VK_DEVICE_SELECT "
    "MESA_VK_DEVICE_SELECT_FORCE_DEFAULT_DEVICE DRI_PRIME RADV_DEBUG RADV_PERFTEST ANV_DEBUG "
    "OMP_NUM_THREADS OMP_PLACES OMP_PROC_BIND OMP_WAIT_POLICY OMP_DYNAMIC OMP_THREAD_LIMIT "
    "GOMP_CPU_AFFINITY GOMP_SPINCOUNT OPENBLAS_NUM_THREADS OPENBLAS_CORETYPE MKL_NUM_THREADS "
    "MKL_DYNAMIC MKL_ENABLE_INSTRUCTIONS MKL_THREADING_LAYER MKL_CBWR MKL_DEBUG_CPU_TYPE "
    "DNNL_MAX_CPU_ISA DNNL_DEFAULT_FPMATH_MODE ONEDNN_MAX_CPU_ISA ONEDNN_DEFAULT_FPMATH_MODE "
    "FLOPCHECK_OPENBLAS FLOPCHECK_MKL FLOPCHECK_ONEDNN FLOPCHECK_CLBLAST FLOPCHECK_CPU_ISA "
    "FLOPCHECK_CUBLAS FLOPCHECK_CUDNN HSA_OVERRIDE_GFX_VERSION OverrideDefaultFP64Settings",
    " ");
// Of the others that start so, only the name is recorded.
const Strings steering_prefixes = split(
    "OCL_ICD_ OPENCL_ POCL_ RUSTICL_ CL_CONFIG_ LP_ MESA_VK_ RADV_ ANV_ OMP_ GOMP_ OPENBLAS_ MKL_ "
    "DNNL_ ONEDNN_ CUBLAS_ HSA_OVERRIDE_GFX_VERSION",
    " ");

// These are mostly paths, which a bug report needs and a dashboard does not.
const Strings loading_variables = split(
    "LD_LIBRARY_PATH LD_PRELOAD CONDA_PREFIX VIRTUAL_ENV CUDA_PATH CUDA_CACHE_PATH "
    "CUDA_CACHE_MAXSIZE CUDA_DISABLE_JIT CUDA_DISABLE_PTX_JIT CUDA_FORCE_JIT "
    "CUDA_MPS_PIPE_DIRECTORY CUDA_MPS_ACTIVE_THREAD_PERCENTAGE ROCR_VISIBLE_DEVICES "
    "HIP_VISIBLE_DEVICES GPU_DEVICE_ORDINAL ZE_AFFINITY_MASK KMP_AFFINITY BNB_CUDA_VERSION "
    "VK_DRIVER_FILES VK_ICD_FILENAMES VK_ADD_DRIVER_FILES VK_INSTANCE_LAYERS VK_LAYER_PATH "
    "VK_ADD_LAYER_PATH VK_IMPLICIT_LAYER_PATH VK_ADD_IMPLICIT_LAYER_PATH VK_LOADER_DEVICE_SELECT "
    "VK_LOADER_DRIVERS_SELECT VK_LOADER_DRIVERS_DISABLE VK_LOADER_LAYERS_ENABLE "
    "VK_LOADER_LAYERS_DISABLE VK_LOADER_DEVICE_ID_FILTER VK_LOADER_DRIVER_ID_FILTER "
    "VK_LOADER_VENDOR_ID_FILTER __VK_LAYER_NV_optimus",
    " ");
const Strings loading_prefixes =
    split("CUDA_CACHE_ CUDA_DISABLE_ CUDA_MPS_ CUDA_PATH VK_ __VK_ CLON12_", " ");

constexpr size_t max_value_bytes = 300;

Properties variables_among(const Strings& listed, const Strings& prefixes) {
  Properties variables;
  for (const auto& entry : all_variables()) {
    const std::string& name = entry.first;
    // Windows gives the names in capitals.
    const auto is_it = [&](const std::string& one) {
      return this_system == System::windows ? same_word(one, name) : one == name;
    };
    const auto begins_it = [&](const std::string& prefix) { return name.starts_with(prefix); };
    if (std::ranges::any_of(listed, is_it)) {
      variables.insert(entry);
    } else if (std::ranges::any_of(prefixes, begins_it) && !names_secret(name)) {
      variables.emplace(name, withheld_value);
    }
  }
  return variables;
}

}  // namespace

Properties describe_environment() {
  Properties facts = {{"kernel", kernel_release()},
                      {"cpu", cpu_model()},
                      {"usable_cpus", std::to_string(usable_cpu_count())}};
  if (const auto quota = cpu_quota()) facts["cpu_quota"] = fmt::format("{:g}", *quota);
  // Cleaned here, because a comparison sets them against those of a file.
  const Cleaner clean = own_cleaner();
  for (const auto& [name, value] : variables_among(steering_variables, steering_prefixes))
    facts[clean(name)] = clean(value).substr(0, max_value_bytes);
  return facts;
}

Properties diagnostic_variables() {
  Strings listed = steering_variables;
  append(listed, loading_variables);
  for (const CpuVariable& variable : cpu_variables()) listed.emplace_back(variable.name);
  // It is where Windows looks for libraries.
  if (this_system == System::windows) listed.emplace_back("PATH");
  Strings prefixes = steering_prefixes;
  append(prefixes, loading_prefixes);
  return variables_among(listed, prefixes);
}

}  // namespace flopcheck
