#include "backends/vulkan/manifests/manifests.hpp"

#include <nlohmann/json.hpp>

#include "bench/os/files.hpp"
#include "bench/os/system.hpp"

namespace flopcheck {
namespace {

constexpr const char* layer_list = "VK_INSTANCE_LAYERS";

// The loader takes no implicit layer that lacks a way to turn it off.
void add_layer(const nlohmann::json& layer, const std::string& manifest,
               std::vector<VulkanLayer>& layers) try {
  for (const auto& setting : layer.at("disable_environment").items()) {
    layers.push_back({layer.at("name").get<std::string>(), manifest, setting.key(),
                      setting.value().get<std::string>()});
    // On Windows, an empty value would remove the variable.
    if (layers.back().value.empty()) layers.back().value = "1";
    return;
  }
} catch (const nlohmann::json::exception&) {
}

// Only loaders from 1.3.295 on heed these variables, so the usual places always count.
Strings implicit_layer_manifests() {
  return find_manifests(ManifestKind::implicit_layer, "",
                        environment_text("VK_IMPLICIT_LAYER_PATH") + list_separator +
                            environment_text("VK_ADD_IMPLICIT_LAYER_PATH"));
}

}  // namespace

Strings find_invalid_layer_manifests() {
  Strings invalid = implicit_layer_manifests();
  std::erase_if(invalid, [](const std::string& path) {
    const std::string text = read_file(path).value_or("");
    return text.empty() || nlohmann::json::accept(text);
  });
  return invalid;
}

std::vector<VulkanLayer> find_implicit_layers() {
  std::vector<VulkanLayer> layers;
  for (const std::string& path : implicit_layer_manifests()) {
    auto manifest = nlohmann::json::parse(read_file(path).value_or(""), nullptr, false);
    if (!manifest.is_object()) continue;
    add_layer(manifest["layer"], path, layers);
    for (const nlohmann::json& layer : manifest["layers"]) add_layer(layer, path, layers);
  }
  return layers;
}

std::vector<VulkanLayer> find_vulkan_layers() {
  std::vector<VulkanLayer> layers = find_implicit_layers();
  for (const std::string& name : split(environment_text(layer_list), list_separator))
    layers.push_back({.name = name, .variable = layer_list});
  return layers;
}

Properties layers_turned_off(const std::vector<VulkanLayer>& layers, const std::string& kept) {
  Properties variables;
  for (const VulkanLayer& layer : layers) variables[layer.variable] = layer.value;
  for (const VulkanLayer& layer : layers) {
    if (layer.name != kept) continue;
    variables.erase(layer.variable);
    if (layer.manifest.empty()) variables[layer_list] = kept;
  }
  return variables;
}

}  // namespace flopcheck
