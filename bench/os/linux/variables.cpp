#include "bench/os/variables.hpp"

#include <unistd.h>

#include <cstdlib>

#include "bench/os/files.hpp"

namespace flopcheck {

Properties all_variables() {
  Properties variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (const size_t equals = text.find('='); equals != std::string::npos)
      variables.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  return variables;
}

ScopedVariables::ScopedVariables(const Properties& variables, const Strings& unset) {
  const auto keep = [&](const std::string& name) {
    const char* former = std::getenv(name.c_str());
    former_.try_emplace(name,
                        former == nullptr ? std::nullopt : std::optional<std::string>(former));
  };
  for (const std::string& name : unset) {
    keep(name);
    unsetenv(name.c_str());
  }
  for (const auto& [name, value] : variables) {
    keep(name);
    setenv(name.c_str(), value.c_str(), 1);
  }
}

ScopedVariables::~ScopedVariables() {
  for (const auto& [name, value] : former_)
    value ? setenv(name.c_str(), value->c_str(), 1) : unsetenv(name.c_str());
}

std::string environment_text(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace flopcheck
