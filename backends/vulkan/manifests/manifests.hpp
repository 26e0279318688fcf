// Where Vulkan's loader looks for manifests.
#pragma once

#include "backends/vulkan/doctor/facts.hpp"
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

// The loader puts these between every program and its driver. Some of them work only while a
// variable of their own is set.
std::vector<VulkanLayer> find_implicit_layers();
// Those, and the ones that VK_INSTANCE_LAYERS names.
std::vector<VulkanLayer> find_vulkan_layers();
// The manifests of implicit layers whose text is no JSON.
Strings find_invalid_layer_manifests();

// The variables that turn these layers off, but for the one named `kept`.
Properties layers_turned_off(const std::vector<VulkanLayer>& layers, const std::string& kept = "");

}  // namespace flopcheck
