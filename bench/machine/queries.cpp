#include "bench/machine/queries.hpp"

namespace flopcheck {

std::optional<std::string> variable(const Facts& run, const std::string& name) {
  const auto found = run.machine.variables.find(name);
  return found == run.machine.variables.end() ? std::nullopt : std::optional(found->second);
}

Strings settings(const Facts& run, const Strings& names) {
  Strings texts;
  for (const std::string& name : names) {
    if (const auto value = variable(run, name)) texts.push_back(name + "=\"" + *value + "\"");
  }
  return texts;
}

const Node* find_node(const Facts& run, const std::string& path) {
  const auto node = std::ranges::find(run.machine.nodes, path, &Node::path);
  return node == run.machine.nodes.end() ? nullptr : &*node;
}

const DisplayAdapter* find_adapter(const Facts& run, const std::string& address) {
  if (!run.machine.windows) return nullptr;
  const std::vector<DisplayAdapter>& adapters = run.machine.windows->adapters;
  const auto adapter = std::ranges::find(adapters, address, &DisplayAdapter::address);
  return adapter == adapters.end() ? nullptr : &*adapter;
}

bool plugin_is_loaded(const Facts& run, std::string_view backend) {
  const Backend* found = find_backend(run.inventory, backend);
  return found != nullptr && found->state == PluginState::loaded;
}

std::optional<Effect> unless(bool condition, Effect otherwise) {
  return condition ? std::nullopt : std::optional(otherwise);
}

std::vector<FailedRow> rows_mentioning(const Run& run, std::string_view text) {
  std::vector<FailedRow> rows;
  for (const DeviceRun& device : run.devices) {
    const auto row = std::ranges::find_if(device.results, [&](const Result& result) {
      return is_fault(result.outcome) && mentions(result.detail, text);
    });
    if (row != device.results.end()) rows.push_back({device, *row});
  }
  return rows;
}

bool is_working_gpu(const DeviceRun& device) {
  return device.device.type != DeviceType::cpu && device.verified && !has_fault(device) &&
         device.runs_on != RunsOn::host;
}

std::string missing_file_in(const std::string& message) {
  const size_t end = message.find(": cannot open shared object file: No such");
  return end == std::string::npos ? "" : message.substr(0, end);
}

bool names_missing_version(const std::string& message) {
  return mentions(message, ": version `") && mentions(message, "' not found");
}

std::string opencl_subject(const Driver& driver) {
  return placeholder_device({.name = "opencl"}, driver).id;
}

}  // namespace flopcheck
