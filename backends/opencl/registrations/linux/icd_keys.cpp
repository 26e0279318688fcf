#include <cstdlib>

#include "backends/opencl/registrations/icd_files.hpp"
#include "backends/opencl/registrations/libraries.hpp"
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

}  // namespace

Strings icd_keys_for(const IcdLoader& loader) {
  Strings keys = split(loader.reads_filenames ? environment_text("OCL_ICD_FILENAMES") : "", ":");
  append(keys, (loader.kind == "ocl-icd" ? ocl_icd_keys : khronos_keys)(loader.default_folder));
  return keys;
}

Strings all_icd_keys(const std::string& loader_file) {
  Strings keys = icd_keys_for(
      {.kind = "ocl-icd", .default_folder = system_vendors_folder, .reads_filenames = true});
  const std::string own = folder_name(folder_name(loader_file)) + system_vendors_folder;
  for (const std::string& key : is_folder(own) ? ocl_icd_keys(own) : Strings()) add_once(keys, key);
  return keys;
}

}  // namespace flopcheck
