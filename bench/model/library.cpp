#include "bench/model/library.hpp"

namespace flopcheck {
namespace {

// The DLLs whose stems do not follow from their names.
constexpr std::pair<std::string_view, const char*> odd_dlls[] = {
    {"nvcuda.", "libcuda"},
    {"cuda.dll", "cuda.dll"},
    {"nvml.", "libnvidia-ml"},
    {"opencl.dll", "libOpenCL"},
    {"vulkan-1.dll", "libvulkan"},
    {"amdhip64", "libamdhip64"},
    {"cublaslt64_", "libcublasLt"},
    {"nvjitlink_", "libnvJitLink"},
    {"nvtoolsext64_", "libnvToolsExt"}};

std::string dll_stem(const std::string& name) {
  for (const auto& [start, stem] : odd_dlls) {
    if (name.starts_with(start)) return stem;
  }
  return "lib" + name.substr(0, std::min(name.find("64_"), name.rfind('.')));
}

}  // namespace

bool is_dll(std::string_view name) {
  return name.size() > 4 && same_word(name.substr(name.size() - 4), ".dll");
}

bool is_visual_cpp_library(std::string_view name) {
  return std::ranges::any_of(split("msvcp140 vcruntime140 vcomp140 concrt140", " "),
                             [&](const std::string& start) { return name.starts_with(start); });
}

const Library* found_library(const Libraries& libraries, std::string_view name) {
  const auto library = std::ranges::find_if(libraries, [&](const Library& one) {
    return one.name == name || (name.ends_with(".so.1") && is_dll(one.name) &&
                                library_stem(one.name) == library_stem(name));
  });
  return library == libraries.end() || library->path.empty() ? nullptr : &*library;
}

std::string library_stem(std::string_view name) {
  if (is_dll(name)) return dll_stem(lower_case(name));
  constexpr size_t mark_bytes = 9;
  const std::string_view stem = name.substr(0, name.find(".so"));
  const size_t mark = stem.find_last_not_of("0123456789abcdef");
  const bool renamed =
      mark != std::string::npos && stem[mark] == '-' && stem.size() - mark == mark_bytes;
  return std::string(renamed ? stem.substr(0, mark) : stem);
}

std::string family_of(std::string_view name) {
  const std::string stem = library_stem(name);
  return stem.starts_with("libcudnn_") ? "libcudnn" : stem;
}

std::string library_version(std::string_view name) {
  const std::string_view mark = is_dll(name) ? "64_" : ".so.";
  if (!mentions(name, mark)) return "";
  std::string version(name.substr(name.find(mark) + mark.size()));
  if (!is_dll(name)) return version;
  version.resize(version.find_first_not_of("0123456789"));
  // From CUDA 6.0 to 11.8, the minor version follows the major one with nothing between them.
  if (parse_count(version) >= 60) version.insert(version.size() - 1, ".");
  return version;
}

std::string library_text(const Library& library) {
  return library.path + (library.real_path == library.path ? "" : " -> " + library.real_path) +
         ", through " + library.found_by;
}

}  // namespace flopcheck
