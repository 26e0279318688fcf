#include "bench/facts/environment.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cstdlib>

#include "bench/facts/cgroup.hpp"
#include "bench/facts/files.hpp"
#include "bench/facts/host.hpp"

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
                                          "OMP_",
                                          "GOMP_",
                                          "OPENBLAS_",
                                          "FLOPCHECK_CPU_ISA",
                                          "FLOPCHECK_CUBLAS",
                                          "FLOPCHECK_CUDNN",
                                          "CUBLAS_"};
constexpr size_t max_value_bytes = 300;

std::string without_home(std::string text) {
  const std::string home = environment_text("HOME") + "/";
  if (home.size() <= 2) return text;
  for (size_t at = text.find(home); at != std::string::npos; at = text.find(home, at + 1)) {
    text.replace(at, home.size(), "~/");
  }
  return text;
}

}  // namespace

Properties describe_environment() {
  Properties facts = {{"kernel", kernel_release()},
                      {"cpu", cpu_model()},
                      {"usable_cpus", std::to_string(usable_cpu_count())}};
  if (const auto quota = cpu_quota()) facts["cpu_quota"] = fmt::format("{:g}", *quota);
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const size_t equals = text.find('=');
    if (equals != std::string_view::npos &&
        std::ranges::any_of(recorded_prefixes,
                            [&](const char* prefix) { return text.starts_with(prefix); })) {
      facts[std::string(text.substr(0, equals))] =
          without_home(std::string(text.substr(equals + 1))).substr(0, max_value_bytes);
    }
  }
  return facts;
}

Strings backends_with_hardware() {
  // A container without GPUs sees the version file too, and libcuda creates the node for root even
  // if there is no driver. A job scheduler hides the GPUs with one of these values.
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  const bool hidden = visible != nullptr && contains(Strings{"", "-1", "NoDevFiles"}, visible);
  return !hidden && path_exists("/proc/driver/nvidia/version") && path_exists("/dev/nvidiactl")
             ? Strings{"cuda"}
             : Strings{};
}

}  // namespace flopcheck
