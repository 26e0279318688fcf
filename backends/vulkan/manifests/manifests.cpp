#include <nlohmann/json.hpp>

#include "backends/vulkan/manifests/manifests.hpp"
#include "bench/os/files.hpp"
#include "bench/os/system.hpp"

namespace flopcheck {
namespace {

// Where games are installed, each driver has such a twin.
bool is_for_32_bits(const Icd& driver) {
  // An ELF file tells it in its fifth byte.
  return read_file(driver.library, 5) == "\177ELF\1" || driver.key.ends_with(".i686.json") ||
         driver.key.ends_with("32.json");
}

}  // namespace

Strings find_manifests(ManifestKind kind, const std::string& only, const std::string& more) {
  Strings places = split(only.empty() ? more : only, list_separator);
  if (only.empty()) append(places, usual_manifest_places(kind));
  Strings manifests;
  for (const std::string& place : places) {
    for (const std::string& path :
         place.ends_with(".json") ? Strings{place} : list_matching(place, "*.json"))
      add_once(manifests, with_slashes(path));
  }
  return manifests;
}

Icd read_driver_manifest(const std::string& path) {
  const auto manifest = nlohmann::json::parse(read_file(path).value_or(""), nullptr, false);
  const nlohmann::json::json_pointer library("/ICD/library_path");
  Icd icd{path, manifest.contains(library) && manifest[library].is_string()};
  if (!icd.readable) return icd;
  icd.library = with_slashes(manifest[library].get<std::string>());
  if (mentions(icd.library, "/") && !is_absolute_path(icd.library))
    icd.library = path_text(std::filesystem::path(path).replace_filename(icd.library));
  return icd;
}

std::vector<Icd> find_vulkan_drivers(const LibrarySearch& search) {
  std::string only = environment_text("VK_DRIVER_FILES");
  if (only.empty()) only = environment_text("VK_ICD_FILENAMES");
  std::vector<Icd> drivers;
  for (const std::string& path :
       find_manifests(ManifestKind::driver, only, environment_text("VK_ADD_DRIVER_FILES"))) {
    Icd driver = read_driver_manifest(path);
    if (driver.readable) driver.real_path = search.find(driver.library).real_path;
    if (!is_for_32_bits(driver)) drivers.push_back(driver);
  }
  return drivers;
}

}  // namespace flopcheck
