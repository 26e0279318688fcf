#include "backends/opencl/registrations/icd_loader.hpp"

#include "backends/opencl/registrations/icd_files.hpp"
#include "backends/opencl/registrations/libraries.hpp"
#include "bench/os/files.hpp"

namespace flopcheck {
namespace {

// Both loaders are under 1 MiB.
constexpr size_t max_loader_bytes = 8 << 20;

std::string vendors_folder_in(const std::string& bytes) {
  const std::string ending = "/OpenCL/vendors";
  const size_t at = bytes.find(ending);
  if (at == std::string::npos) return system_vendors_folder;
  const size_t start = bytes.find('/', bytes.rfind('\0', at) + 1);
  return bytes.substr(start, at - start) + ending;
}

}  // namespace

IcdLoader describe_loader(const std::string& path, const LibrarySearch& search) {
  const std::string bytes = read_file(path, max_loader_bytes).value_or("");
  // Older loaders of Khronos's, such as the CUDA toolkit's, carry no name.
  IcdLoader loader{.path = path,
                   .kind = mentions(bytes, "OCL Icd free software") ? "ocl-icd" : "khronos",
                   .default_folder = vendors_folder_in(bytes),
                   .reads_filenames = mentions(bytes, "OCL_ICD_FILENAMES")};
  loader.loads = describe_icds(icd_keys_for(loader), search);
  return loader;
}

std::vector<Icd> describe_icds(const Strings& keys, const LibrarySearch& search) {
  std::vector<Icd> icds;
  for (const std::string& key : keys) {
    Icd& icd = icds.emplace_back(read_icd(key));
    icd.real_path = search.find(icd.library).real_path;
  }
  return icds;
}

}  // namespace flopcheck
