#include "bench/commands/own_libraries.hpp"

namespace flopcheck {

std::vector<MathLibrary> libraries_from(const Arguments& arguments, const Filters& filters) {
  if (arguments.list("--for").empty()) return {};
  const std::string path = arguments.text("--for");
  std::vector<MathLibrary> libraries = math_libraries_of(path);
  for (const MathLibrary& one : libraries) {
    if (one.variables.empty() && contains(filters.implementations, one.implementation))
      throw UsageError("--for: " + path + " would not load " + one.implementation);
  }
  return libraries;
}

Properties variables_of(const std::vector<MathLibrary>& libraries) {
  Properties variables;
  for (const MathLibrary& one : libraries)
    variables.insert(one.variables.begin(), one.variables.end());
  return variables;
}

void use_libraries(const std::vector<MathLibrary>& libraries, const Inventory& inventory,
                   const Filters& filters, Target& target) {
  const Strings& offered = find_backend(inventory, target.device.backend)->offers.libraries;
  for (const MathLibrary& one : libraries) {
    if (one.variables.empty()) {
      std::erase(target.standard_libraries, one.implementation);
      std::erase_if(target.required,
                    [&](const auto& row) { return row.second == one.implementation; });
    } else if (filters.implementations.empty() && contains(offered, one.implementation)) {
      add_once(target.standard_libraries, one.implementation);
    }
  }
}

}  // namespace flopcheck
