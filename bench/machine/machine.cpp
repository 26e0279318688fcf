#include "bench/machine/machine.hpp"

#include <fmt/format.h>
#include "bench/component/component.hpp"
#include "bench/machine/host/own_names.hpp"
#include "bench/machine/host/surroundings.hpp"
#include "bench/machine/libraries/library_search.hpp"
#include "bench/os/host.hpp"
#include "bench/os/system.hpp"
#include "bench/os/variables.hpp"

namespace flopcheck {
namespace {

Strings listed(std::string Variables::*list) {
  Strings all;
  for (const Component& component : components())
    append(all, split(component.variables.*list, " "));
  return all;
}

constexpr size_t max_value_bytes = 300;

Properties variables_among(const Strings& patterns) {
  Properties variables;
  for (const auto& entry : all_variables()) {
    const std::string& name = entry.first;
    // Windows gives the names in capitals.
    const auto is_it = [&](const std::string& one) {
      return this_system == System::windows ? same_word(one, name) : one == name;
    };
    const auto begins_it = [&](std::string_view pattern) {
      return pattern.ends_with('*') && name.starts_with(pattern.substr(0, pattern.size() - 1));
    };
    if (std::ranges::any_of(patterns, is_it)) {
      variables.insert(entry);
    } else if (std::ranges::any_of(patterns, begins_it) && !names_secret(name)) {
      variables.emplace(name, withheld_value);
    }
  }
  return variables;
}

// A comparison starts with the versions that differ.
void record_versions(Facts& facts) {
  const Cleaner clean = own_cleaner();
  const auto record = [&](const std::string& name, const std::string& text) {
    if (!text.empty()) facts.environment[name] = clean(text);
  };
  if (facts.machine.windows) {
    Strings drivers;
    for (const DisplayAdapter& adapter : facts.machine.windows->adapters)
      add_once(drivers, trim(adapter.provider + " " + adapter.driver_version));
    record("display_drivers", join(drivers, ", "));
  }
  record("glibc", facts.machine.host.glibc);
  record("cpu_governor", join(facts.machine.host.governors, " "));
  for (const Component& component : components()) {
    for (const auto& [name, version] : component.versions(facts)) record(name, version);
  }
}

}  // namespace

Properties describe_environment() {
  Properties facts = {{"kernel", kernel_release()},
                      {"cpu", cpu_model()},
                      {"usable_cpus", std::to_string(usable_cpu_count())}};
  if (const auto quota = cpu_quota()) facts["cpu_quota"] = fmt::format("{:g}", *quota);
  // Cleaned here, because a comparison sets them against those of a file.
  const Cleaner clean = own_cleaner();
  for (const auto& [name, value] : variables_among(listed(&Variables::steering)))
    facts[clean(name)] = clean(value).substr(0, max_value_bytes);
  return facts;
}

void read_machine(Facts& facts) {
  facts.machine = read_system();
  Strings names = {"LD_LIBRARY_PATH", "LD_PRELOAD", "CONDA_PREFIX", "VIRTUAL_ENV"};
  // Windows looks for libraries there.
  if (this_system == System::windows) names.emplace_back("PATH");
  append(names, listed(&Variables::steering));
  append(names, listed(&Variables::loading));
  facts.machine.variables = variables_among(names);
  const LibrarySearch search;
  for (const Component& component : components()) component.read(facts, search);
  record_versions(facts);
}

}  // namespace flopcheck
