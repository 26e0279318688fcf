#include "bench/os/variables.hpp"

#include <cctype>

#include "bench/os/files.hpp"
#include "bench/os/windows/win32.hpp"

namespace flopcheck {
namespace {

// The C library's functions cannot hold a variable that is set and empty.
std::optional<std::string> value_of(const std::string& name) {
  std::string value(GetEnvironmentVariableA(name.c_str(), nullptr, 0), '\0');
  if (value.empty()) return std::nullopt;
  value.resize(GetEnvironmentVariableA(name.c_str(), value.data(), value.size()));
  return value;
}

}  // namespace

Properties variables_in(std::wstring_view block) {
  const std::string text = from_wide(block.substr(0, block.find(std::wstring_view(L"\0\0", 2))));
  Properties variables;
  for (const std::string& entry : split(text, std::string_view("\0", 1))) {
    const size_t equals = entry.find('=');
    // cmd keeps each drive's current folder under a name that starts with "=".
    if (equals == std::string::npos || equals == 0) continue;
    std::string name = entry.substr(0, equals);
    for (char& letter : name)
      letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
    variables.emplace(name, entry.substr(equals + 1));
  }
  return variables;
}

Properties all_variables() {
  wchar_t* block = GetEnvironmentStringsW();
  const wchar_t* end = block;
  while (*end != L'\0') end += std::wstring_view(end).size() + 1;
  Properties variables = variables_in({block, end});
  FreeEnvironmentStringsW(block);
  return variables;
}

ScopedVariables::ScopedVariables(const Properties& variables, const Strings& unset) {
  const auto change = [&](const std::string& name, const char* value) {
    former_.try_emplace(name, value_of(name));
    SetEnvironmentVariableA(name.c_str(), value);
  };
  for (const std::string& name : unset) change(name, nullptr);
  for (const auto& [name, value] : variables) change(name, value.c_str());
}

ScopedVariables::~ScopedVariables() {
  for (const auto& [name, value] : former_)
    SetEnvironmentVariableA(name.c_str(), value ? value->c_str() : nullptr);
}

std::string environment_text(const char* name) {
  return value_of(name).value_or("");
}

}  // namespace flopcheck
