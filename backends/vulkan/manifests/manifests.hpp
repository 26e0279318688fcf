// Where Vulkan's loader looks for manifests.
#pragma once

#include "backends/vulkan/manifests/known_drivers.hpp"
#include "bench/base/text.hpp"
#include "bench/machine/libraries/library_search.hpp"

namespace flopcheck {

enum class ManifestKind { driver, implicit_layer };

// Manifests, or folders of them, when no variable names others.
Strings usual_manifest_places(ManifestKind kind);

// The manifests in the places that the variable `only` lists or, if it is empty, in those of `more`
// and the usual ones. One that is named and is not there is included.
Strings find_manifests(ManifestKind kind, const std::string& only, const std::string& more);

// The addresses of the display adapters whose drivers register a manifest. Only Windows has any.
Strings adapters_with_manifest();

// Its `library` can be opened from any folder. It has no `real_path` yet.
Icd read_driver_manifest(const std::string& path);

// Without those for 32-bit programs.
std::vector<Icd> find_vulkan_drivers(const LibrarySearch& search);

}  // namespace flopcheck
