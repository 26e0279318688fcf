#include "bench/facts/programs/examine.hpp"

#include "bench/facts/nvidia/versions.hpp"
#include "bench/facts/opencl/icd_loader.hpp"
#include "bench/facts/programs/gpu_use.hpp"
#include "bench/facts/vulkan/drivers.hpp"
#include "bench/os/files.hpp"
#include "bench/os/system.hpp"

namespace flopcheck {
namespace {

// Only NVIDIA's packages name the file after its release. Wheels have the header beside it.
std::string cudnn_version_of(const Library& library) {
  std::string suffix = library_version(file_name(library.real_path));
  if (mentions(suffix, ".")) return suffix;
  const std::string header = replaced(
      read_file(folder_name(library.real_path) + "/../include/cudnn_version.h").value_or(""),
      "#define ", "");
  const auto major = number_after(header, "CUDNN_MAJOR");
  const auto minor = number_after(header, "CUDNN_MINOR");
  if (major != version_part(suffix, 0) || !(minor >= 0 && minor < 1000)) return "";
  return std::to_string(version_part(suffix, 0)) + "." + std::to_string(static_cast<int>(*minor));
}

}  // namespace

Strings examine_files(const Startup& startup, Binaries& binaries, Program& program) {
  Strings loaded = follow_dependencies(startup, binaries, program);
  for (const Library& library : program.libraries) {
    const std::string stem = library_stem(library.name);
    if (stem == "libcudart" && library.required && program.cuda_version == 0)
      program.cuda_version = cuda_version_number(library_version(library.name));
    if (library.path.empty()) continue;
    if (stem == "libcudnn") program.cudnn_found = cudnn_version_of(library);
    if (stem == "libOpenCL") program.loader = describe_loader(library.real_path, binaries.search);
  }
  // On Windows these drivers come with the adapter's own.
  if (this_system == System::windows) return loaded;
  std::vector<Api> apis = apis_in_files(program, false);
  append(apis, program.built_for);
  if (contains(apis, Api::vulkan)) program.vulkan_drivers = find_vulkan_drivers(binaries.search);
  // Level Zero's loader knows its drivers by name.
  if (contains(apis, Api::level_zero))
    program.libraries.push_back(binaries.search.find("libze_intel_gpu.so.1"));
  return loaded;
}

}  // namespace flopcheck
