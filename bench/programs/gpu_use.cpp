#include "bench/programs/gpu_use.hpp"

namespace flopcheck {
namespace {

struct ApiLibraries {
  Api api;
  Strings drivers, toolkit;
};

const ApiLibraries api_libraries[] = {
    {Api::cuda,
     {"libcuda"},
     split("libcudart libcublas libcublasLt libcudnn libcufft libcurand libcusolver libcusparse "
           "libnvrtc libnvJitLink libnvinfer",
           " ")},
    {Api::rocm, {"libamdhip64"}, {"librocblas", "libhipblas", "libMIOpen"}},
    {Api::level_zero, {"libze_loader", "libze_intel_gpu"}, {"libsycl"}},
    {Api::vulkan, {"libvulkan"}, {}},
    {Api::opencl, {"libOpenCL"}, {}},
    {Api::directml, {"libdirectml"}, {}}};

}  // namespace

std::optional<Api> api_of_library(std::string_view name) {
  const std::string stem = family_of(name);
  for (const auto& [api, drivers, toolkit] : api_libraries) {
    if (contains(drivers, stem) || contains(toolkit, stem)) return api;
  }
  return std::nullopt;
}

bool is_driver_library(std::string_view name) {
  return std::ranges::any_of(api_libraries, [&](const ApiLibraries& entry) {
    return contains(entry.drivers, library_stem(name));
  });
}

bool is_from_toolkit(std::string_view name) {
  static const Strings starts = split(
      "libnccl libnv libnpp libcusparseLt libcupti libcufile libcutensor libroc libhip librccl "
      "libhsa libamd_ libmkl_",
      " ");
  return is_gpu_library(name) || starts_with_any(library_stem(name), starts);
}

std::vector<Api> apis_in_files(const Program& program, bool only_required) {
  std::vector<Api> apis;
  for (const GpuCode& code : program.code)
    add_once(apis, code.amd_targets.empty() ? Api::cuda : Api::rocm);
  for (const Library& library : program.libraries) {
    const auto api = api_of_library(library.name);
    if (api && (library.required || !only_required)) add_once(apis, *api);
  }
  std::ranges::sort(apis);
  return apis;
}

bool loads_completely(const Program& program) {
  return program.unreadable.empty() &&
         std::ranges::none_of(program.libraries, [](const Library& library) {
           return library.required && library.path.empty();
         });
}

std::vector<Api> apis_of(const Program& program) {
  if (program.cpu_only) return {};
  if (!program.built_for.empty()) return program.built_for;
  // Release 0.1.0 saved only CUDA's builds of a framework.
  return program.framework ? std::vector{Api::cuda} : apis_in_files(program, false);
}

std::string architectures_text(const GpuCode& code) {
  if (!code.amd_targets.empty()) return "code for " + join(code.amd_targets, ", ");
  return (code.machine_code.empty() ? "no machine code"
                                    : "machine code for sm_" + join(code.machine_code, ", ")) +
         (code.ptx.empty() ? " and no PTX" : " and PTX for compute_" + join(code.ptx, ", "));
}

}  // namespace flopcheck
