#include "bench/os/windows/registry.hpp"

namespace flopcheck {
namespace {

// The registry's own limit for a name. No text that we read is longer.
constexpr DWORD max_registry_bytes = 16384;

HKEY open_key(const std::string& path, HKEY root) {
  HKEY key = nullptr;
  return RegOpenKeyExA(root, path.c_str(), 0, KEY_READ, &key) == ERROR_SUCCESS ? key : nullptr;
}

template <typename Enumerate>
Strings names_by(Enumerate enumerate, HKEY key) {
  Strings names;
  std::string name(max_registry_bytes, '\0');
  for (DWORD index = 0, size = max_registry_bytes;
       enumerate(key, index, name.data(), &size, nullptr, nullptr, nullptr, nullptr) ==
       ERROR_SUCCESS;
       ++index, size = max_registry_bytes)
    names.emplace_back(name.c_str());
  return names;
}

}  // namespace

RegistryKey::RegistryKey(const std::string& path, HKEY root) : RegistryKey(open_key(path, root)) {}

std::optional<DWORD> RegistryKey::number(const std::string& name) const {
  DWORD value = 0;
  DWORD size = sizeof value;
  const LSTATUS status =
      RegGetValueA(key_.get(), nullptr, name.c_str(), RRF_RT_REG_DWORD, nullptr, &value, &size);
  return status == ERROR_SUCCESS ? std::optional(value) : std::nullopt;
}

Strings RegistryKey::texts(const std::string& name) const {
  std::string bytes(max_registry_bytes, '\0');
  DWORD size = max_registry_bytes;
  const LSTATUS status =
      RegGetValueA(key_.get(), nullptr, name.c_str(), RRF_RT_REG_SZ | RRF_RT_REG_MULTI_SZ, nullptr,
                   bytes.data(), &size);
  return split(bytes.substr(0, status == ERROR_SUCCESS ? size : 0), std::string_view("\0", 1));
}

Strings RegistryKey::value_names() const {
  return names_by(RegEnumValueA, key_.get());
}

Strings RegistryKey::subkey_names() const {
  return names_by(RegEnumKeyExA, key_.get());
}

}  // namespace flopcheck
