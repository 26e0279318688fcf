#include "backends/vulkan/manifests/manifests.hpp"

#include "bench/os/files.hpp"
#include "bench/os/system.hpp"

namespace flopcheck {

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

}  // namespace flopcheck
