#include "bench/machine/queries.hpp"
#include <fmt/format.h>

namespace flopcheck {
namespace {

template <typename Wanted>
std::vector<FailedRow> failed_rows(const Run& run, const Wanted& wanted) {
  std::vector<FailedRow> rows;
  for (const DeviceRun& device : run.devices) {
    const auto row = std::ranges::find_if(
        device.results, [&](const Result& one) { return is_fault(one.outcome) && wanted(one); });
    if (row != device.results.end()) rows.push_back({device, *row});
  }
  return rows;
}

}  // namespace

std::optional<std::string> variable(const Facts& facts, const std::string& name) {
  const auto found = facts.machine.variables.find(name);
  return found == facts.machine.variables.end() ? std::nullopt : std::optional(found->second);
}

Strings settings(const Facts& facts, const Strings& names) {
  Strings texts;
  for (const std::string& name : names) {
    if (const auto value = variable(facts, name)) texts.push_back(name + "=\"" + *value + "\"");
  }
  return texts;
}

const Node* find_node(const Facts& facts, const std::string& path) {
  const auto node = std::ranges::find(facts.machine.nodes, path, &Node::path);
  return node == facts.machine.nodes.end() ? nullptr : &*node;
}

const DisplayAdapter* find_adapter(const Facts& facts, const std::string& address) {
  if (!facts.machine.windows) return nullptr;
  const std::vector<DisplayAdapter>& adapters = facts.machine.windows->adapters;
  const auto adapter = std::ranges::find(adapters, address, &DisplayAdapter::address);
  return adapter == adapters.end() ? nullptr : &*adapter;
}

bool plugin_is_loaded(const Facts& facts, std::string_view backend) {
  const Backend* found = find_backend(facts.inventory, backend);
  return found != nullptr && found->state == PluginState::loaded;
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

std::vector<FailedRow> rows_mentioning(const Run& run, std::string_view text) {
  return failed_rows(run, [&](const Result& row) { return mentions(row.detail, text); });
}

std::vector<FailedRow> rows_with_code(const Run& run, std::string_view api, int code) {
  return failed_rows(run, [&](const Result& row) { return row.failure.is(api, code); });
}

Diagnosis cause_of(const std::vector<FailedRow>& rows, Subject subject, std::string summary) {
  Diagnosis cause{std::move(subject), std::move(summary), rows.front().result.detail};
  for (const FailedRow& row : rows) cause.disables.emplace_back(row.device.device);
  return cause;
}

std::vector<CheckedCard> checked_cards(const Facts& facts) {
  std::vector<CheckedCard> cards;
  for (const Component& one : components()) append(cards, one.backend.checked_cards(facts));
  return cards;
}

std::vector<ProgramUse> programs_using(const Facts& facts, const std::string& api) {
  std::vector<ProgramUse> programs = from_all(&Component::programs, facts);
  std::erase_if(programs, [&](const ProgramUse& one) { return !contains(one.apis, api); });
  return programs;
}

bool was_asked_about(const Facts& facts, const std::string& api) {
  return std::ranges::any_of(programs_using(facts, api), &ProgramUse::asked);
}

bool lacks_plugin(const Backend& backend) {
  return backend.state == PluginState::not_built || backend.state == PluginState::missing ||
         backend.state == PluginState::unloadable;
}

bool was_blocked(const Backend& backend) {
  return backend.state == PluginState::limited ||
         std::ranges::any_of(backend.drivers,
                             [](const Driver& driver) { return is_blocked(driver.outcome); });
}

bool may_hide_gpus(const Backend& backend) {
  return backend.state == PluginState::limited ||
         std::ranges::any_of(backend.drivers, [&](const Driver& driver) {
           return is_blocked(driver.outcome) &&
                  !contains(traits_of(backend.name).software_drivers, driver.name);
         });
}

DeviceTraits traits_of_device(const Device& device, const Machine& machine) {
  return vendor_of(device.vendor_id).device(device, machine);
}

std::string adapter_text(const DisplayAdapter& adapter) {
  return fmt::format("Device Manager has \"{}\" with {}", adapter.name,
                     adapter.setup_file.empty()
                         ? "no driver"
                         : trim(adapter.provider + " " + adapter.driver_version) + " (" +
                               adapter.setup_file + ")");
}

Entries::value_type library_entry(const Facts& facts, const std::string& name) {
  const Library* library = found_library(facts.machine.libraries, name);
  return {name, library == nullptr ? "not found" : library_text(*library)};
}

Properties library_version_entry(const Facts& facts, const std::string& name) {
  const Library* library = found_library(facts.machine.libraries, name);
  return library == nullptr ? Properties() : Properties{{name, library->real_path}};
}

std::optional<int> code_before(const std::string& text, std::string_view mark) {
  const size_t end = text.find(mark);
  if (end == std::string::npos || end == 0) return std::nullopt;
  const size_t start = text.rfind(' ', end - 1) + 1;
  const auto number = parse_number(text.substr(start, end - start));
  return number && std::abs(*number) < 1e6 ? std::optional<int>(*number) : std::nullopt;
}

}  // namespace flopcheck
