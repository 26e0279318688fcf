#include "backends/opencl/registrations/icd_files.hpp"

#include "bench/os/files.hpp"

namespace flopcheck {
namespace {

// No path is longer.
constexpr size_t max_icd_bytes = 4096;

}  // namespace

Strings icd_files_in(const std::string& folder, bool nested) {
  Strings files;
  for (const std::string& path : list_like(folder, "")) {
    if (path.ends_with(".icd")) {
      files.push_back(path);
    } else if (nested) {
      append(files, icd_files_in(path));
    }
  }
  return files;
}

// ocl-icd loads the one file or library that OCL_ICD_VENDORS names. The Khronos loader finds no
// folder there and loads OCL_ICD_FILENAMES alone. Neither needs anything written to disk.
Properties variables_for_icd(const std::string& key) {
  return {{"OCL_ICD_VENDORS", key}, {"OCL_ICD_FILENAMES", read_icd(key).library}};
}

Icd read_icd(const std::string& key) {
  if (!key.ends_with(".icd")) return {.key = key, .library = key};
  const auto bytes = read_file(key, max_icd_bytes);
  const std::string text = bytes.value_or("");
  // Like ocl-icd, keep everything before the first line feed, a carriage return included.
  return {key, bytes.has_value(), text, text.substr(0, text.find('\n'))};
}

}  // namespace flopcheck
