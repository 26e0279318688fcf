// Where Vulkan's loader looks for manifests.
#pragma once

#include "bench/base/text.hpp"

namespace flopcheck {

enum class ManifestKind { driver, implicit_layer };

// Manifests, or folders of them, when no variable names others.
Strings usual_manifest_places(ManifestKind kind);

// The manifests in the places that the variable `only` lists or, if it is empty, in those of `more`
// and the usual ones. One that is named and is not there is included.
Strings find_manifests(ManifestKind kind, const std::string& only, const std::string& more);

// The addresses of the display adapters whose drivers register a manifest. Only Windows has any.
Strings adapters_with_manifest();

}  // namespace flopcheck
