#include "bench/programs/toolkit_parts.hpp"

#include <fmt/format.h>

#include "bench/base/version.hpp"

namespace flopcheck {
namespace {

constexpr int first_listed_cuda = 11;
// From this version on, the toolkit's wheels share one folder and have no "-cu13" in their names.
constexpr int first_merged_cuda = 13;

constexpr ToolkitPart toolkit_parts[] = {
    {"libcudart", "11.0 12 13", "cuda-runtime", "cudart", "cuda-cudart"},
    {"headers", "", "cuda-runtime", "cudart", "cuda-cudart-dev"},
    {"libcublas", "11 12 13", "cublas", "cublas", "libcublas"},
    {"libcublasLt", "11 12 13", "cublas", "cublas", "libcublas"},
    {"libcufft", "10 11 12", "cufft", "cufft", "libcufft"},
    {"libcurand", "10 10 10", "curand", "curand", "libcurand"},
    {"libcusolver", "11 11 12", "cusolver", "cusolver", "libcusolver"},
    {"libcusparse", "11 12 12", "cusparse", "cusparse", "libcusparse"},
    {"libnvrtc", "11.2 12 13", "cuda-nvrtc", "nvrtc", "cuda-nvrtc"},
    {"libnvJitLink", "- 12 13", "nvjitlink", "nvjitlink", "libnvjitlink"},
    {"libcupti", "- 12 13", "cuda-cupti", "cupti", "cuda-cupti"},
    {"libcufile", "", "cufile", "cufile", "libcufile"},
    {"libnvToolsExt", "", "nvtx", "nvtx", "cuda-nvtx"},
    {"libnvvm", "", "cuda-nvcc", "nvvm", "cuda-nvcc-impl"},
    {"libcudnn", "", "cudnn", "", "cudnn"},
    {"libnccl", "", "nccl", "", "nccl"},
    {"libcusparseLt", "", "cusparselt", "", "cusparselt"},
    {"libnvshmem_host", "", "nvshmem", "", "libnvshmem3"}};

bool is_merged(const ToolkitPart& part, int cuda_major) {
  return cuda_major >= first_merged_cuda && !part.extra.empty();
}

// In lower case. Empty for CUPTI, whose DLL is named after a year.
std::string dll_name(std::string_view stem, const std::string& suffix) {
  const std::string digits = replaced(suffix, ".", "");
  const std::string with_minor = mentions(suffix, ".") ? digits : digits + "0";
  if (stem == "libnvrtc") return "nvrtc64_" + with_minor + "_0.dll";
  if (stem == "libnvJitLink") return "nvjitlink_" + with_minor + "_0.dll";
  return stem == "libcupti" ? "" : lower_case(stem.substr(3)) + "64_" + digits + ".dll";
}

}  // namespace

const ToolkitPart* toolkit_part(std::string_view file) {
  const std::string stem = family_of(file);
  const auto* part = std::ranges::find(toolkit_parts, stem, &ToolkitPart::stem);
  return part == std::end(toolkit_parts) ? nullptr : part;
}

std::string toolkit_file_name(std::string_view stem, int cuda_major, System system) {
  const ToolkitPart* part = toolkit_part(stem);
  const Strings suffixes = part == nullptr ? Strings() : split(part->suffixes, " ");
  const int index = cuda_major - first_listed_cuda;
  if (index < 0 || suffixes.empty()) return "";
  // A later toolkit is known only for the parts that follow its own number.
  const std::string suffix = index < std::ssize(suffixes) ? suffixes[index]
                             : suffixes.back() == "13"    ? std::to_string(cuda_major)
                                                          : "-";
  if (suffix == "-") return "";
  return system == System::windows ? dll_name(stem, suffix) : fmt::format("{}.so.{}", stem, suffix);
}

std::string cudnn_file_name(std::string_view part, int major, System system) {
  return system == System::windows ? fmt::format("cudnn{}64_{}.dll", part, major)
                                   : fmt::format("libcudnn{}.so.{}", part, major);
}

int cuda_major_of(std::string_view file) {
  const System system = is_dll(file) ? System::windows : System::gnu_linux;
  if (library_stem(file) == "libcudart" && is_dll(file))
    return version_part(library_version(file), 0);
  int found = 0;
  for (int major = first_listed_cuda; major <= first_merged_cuda; ++major) {
    if (toolkit_file_name(library_stem(file), major, system) !=
        (is_dll(file) ? lower_case(file) : file))
      continue;
    if (found != 0) return 0;
    found = major;
  }
  return found;
}

bool supplies(const Requirement& requirement, const ToolkitPart& part) {
  const std::string wheel = "nvidia-" + std::string(part.wheel);
  return requirement.name == wheel || requirement.name.starts_with(wheel + "-cu1") ||
         (requirement.name == "cuda-toolkit" && contains(requirement.its_extras, part.extra));
}

std::string wheel_requirement(const ToolkitPart& part, std::string_view file, int cuda_major) {
  if (is_merged(part, cuda_major))
    return fmt::format("cuda-toolkit[{}]=={}.*", part.extra, cuda_major);
  const int own = part.extra.empty() ? version_part(library_version(file), 0) : 0;
  return fmt::format(
      "nvidia-{}-cu{}{}", part.wheel, cuda_major,
      part.stem == "libcudnn" && own > 0 ? fmt::format(">={},<{}", own, own + 1) : "");
}

std::string wheel_folder(const ToolkitPart& part, int cuda_major, System system) {
  const bool merged = is_merged(part, cuda_major);
  return fmt::format("nvidia/{}/{}",
                     merged ? fmt::format("cu{}", cuda_major) : replaced(part.wheel, "-", "_"),
                     system != System::windows ? "lib"
                     : merged                  ? "bin/x86_64"
                                               : "bin");
}

}  // namespace flopcheck
