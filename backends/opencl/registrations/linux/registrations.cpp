#include <cstdlib>

#include "backends/opencl/registrations/icd_files.hpp"
#include "bench/os/files.hpp"

namespace flopcheck {
namespace {

Strings ocl_icd_keys(const std::string& default_folder) {
  const std::string chosen = environment_text("OPENCL_VENDOR_PATH");
  const std::string folder = chosen.empty() ? default_folder : chosen;
  const std::string vendors = environment_text("OCL_ICD_VENDORS");
  const bool nested = default_folder != system_vendors_folder;
  if (vendors.empty()) return icd_files_in(folder, nested);
  if (is_folder(vendors)) return icd_files_in(vendors, nested);
  const std::string inside = folder + "/" + vendors;
  return {vendors.ends_with(".icd") && !mentions(vendors, "/") && path_exists(inside) ? inside
                                                                                      : vendors};
}

// Even an empty value replaces the default folder.
Strings khronos_keys(const std::string& default_folder) {
  const char* vendors = std::getenv("OCL_ICD_VENDORS");
  return icd_files_in(vendors == nullptr ? default_folder : vendors);
}

// Both loaders are under 1 MiB.
constexpr size_t max_loader_bytes = 8 << 20;

std::string vendors_folder_in(const std::string& bytes) {
  const std::string ending = "/OpenCL/vendors";
  const size_t at = bytes.find(ending);
  if (at == std::string::npos) return system_vendors_folder;
  const size_t start = bytes.find('/', bytes.rfind('\0', at) + 1);
  return bytes.substr(start, at - start) + ending;
}

// The registrations that this loader would load.
Strings icd_keys_for(const IcdLoader& loader) {
  Strings keys = split(loader.reads_filenames ? environment_text("OCL_ICD_FILENAMES") : "", ":");
  append(keys, (loader.kind == "ocl-icd" ? ocl_icd_keys : khronos_keys)(loader.default_folder));
  return keys;
}

}  // namespace

Strings all_icd_keys(const std::string& loader_file) {
  Strings keys = icd_keys_for(
      {.kind = "ocl-icd", .default_folder = system_vendors_folder, .reads_filenames = true});
  const std::string own = folder_name(folder_name(loader_file)) + system_vendors_folder;
  for (const std::string& key : is_folder(own) ? ocl_icd_keys(own) : Strings()) add_once(keys, key);
  return keys;
}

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
