#include "bench/machine/machine.hpp"

#include <unistd.h>

#include "backends/opencl/registrations/icd_files.hpp"
#include "backends/opencl/registrations/icd_loader.hpp"
#include "backends/opencl/registrations/libraries.hpp"
#include "backends/vulkan/manifests/drivers.hpp"
#include "backends/vulkan/manifests/layers.hpp"
#include "bench/machine/driver_libraries.hpp"
#include "bench/machine/host/environment.hpp"
#include "bench/machine/host/pci.hpp"
#include "bench/machine/host/surroundings.hpp"
#include "bench/machine/vendors.hpp"
#include "bench/os/files.hpp"
#include "bench/programs/binaries/dependencies.hpp"
#include "bench/vendors/amd/kfd.hpp"
#include "bench/vendors/nvidia/kernel_module.hpp"

namespace flopcheck {
namespace {

Libraries system_libraries(Binaries& binaries) {
  const LibrarySearch& search = binaries.search;
  Libraries libraries;
  for (const char* name :
       {"libcuda.so.1", "libcuda.so", "libnvidia-ml.so.1", "libOpenCL.so.1",
        "libnvidia-opencl.so.1", "libamdocl64.so", "libintelocl.so", "intel-opencl/libigdrcl.so"}) {
    // Intel's GPU driver lies in a folder of its own.
    const bool in_folder = mentions(name, "/");
    libraries.push_back(
        in_folder
            ? search.find(file_name(name),
                          {.later = {{"/usr/lib/x86_64-linux-gnu/intel-opencl", "its usual folder"},
                                     {"/usr/local/lib/intel-opencl", "its usual folder"}}})
            : search.find(name));
  }
  search.add_alternatives(libraries.front());

  // The toolkit's libraries that come in several parts, as a program without a path of its own
  // would get them.
  for (const char* family : {"libcudart.so.", "libcublas.so.", "libcudnn.so."}) {
    for (const std::string& name : search.names_like(family)) {
      const Library first = search.find(name);
      if (first.path.empty() || split(name, ".").size() > (name.ends_with(".0") ? 4 : 3)) continue;
      Program parts{.libraries = libraries};
      parts.libraries.push_back(first);
      follow_dependencies({.roots = {first.path}, .reads_contents = false}, binaries, parts);
      libraries = parts.libraries;
    }
  }
  return libraries;
}

// The driver creates the folder, so the nearest one that exists decides.
std::string unwritable_jit_cache() {
  std::string cache = environment_text("CUDA_CACHE_PATH");
  if (cache.empty()) cache = environment_text("HOME") + "/.nv/ComputeCache";
  const std::string nearest = nearest_existing(cache);
  return is_folder(nearest) && access(nearest.c_str(), W_OK) == 0 ? "" : cache;
}

Strings opencl_sdks() {
  Strings folders = list_like("/opt/intel", "opencl");
  append(folders, list_like("/opt", "AMDAPPSDK"));
  for (const char* variable : {"INTELOCLSDKROOT", "AMDAPPSDKROOT"}) {
    if (is_folder(environment_text(variable))) add_once(folders, environment_text(variable));
  }
  return folders;
}

}  // namespace

Machine read_machine() {
  Binaries binaries;
  const LibrarySearch& search = binaries.search;
  Machine machine{.host = describe_host(),
                  .variables = diagnostic_variables(),
                  .pci = list_display_devices(),
                  .libraries = system_libraries(binaries),
                  .unwritable_jit_cache = unwritable_jit_cache(),
                  .system_icds = describe_icds(icd_files_in(system_vendors_folder), search),
                  .opencl_sdks = opencl_sdks(),
                  .kfd_nodes = read_kfd_nodes()};
  machine.nvidia = describe_nvidia_kernel(
      std::ranges::count(machine.pci, vendor_nvidia, &PciDevice::vendor_id) > 0);
  if (const Library* loader = found_library(machine.libraries, "libOpenCL.so.1")) {
    machine.loader = describe_loader(loader->real_path, search);
  }
  machine.icds = describe_icds(all_icd_keys(machine.loader.path), search);
  machine.vulkan = {search.find(vulkan_library), find_vulkan_drivers(search), find_vulkan_layers(),
                    find_invalid_layer_manifests()};
  return machine;
}

}  // namespace flopcheck
