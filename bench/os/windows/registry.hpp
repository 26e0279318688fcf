// Reads of the registry. A key or value that is absent or of another type gives nothing.
#pragma once

#include <memory>

#include "bench/os/windows/win32.hpp"

namespace flopcheck {

class RegistryKey {
 public:
  // Takes over an open key, which may be null.
  explicit RegistryKey(HKEY key) : key_(key, RegCloseKey) {}
  explicit RegistryKey(const std::string& path, HKEY root = HKEY_LOCAL_MACHINE);

  std::optional<DWORD> number(const std::string& name) const;
  // One for a plain text, and several for a list. Variables in them are expanded.
  Strings texts(const std::string& name) const;
  std::string text(const std::string& name) const { return join(texts(name), " "); }

  Strings value_names() const;
  Strings subkey_names() const;

 private:
  std::unique_ptr<std::remove_pointer_t<HKEY>, decltype(&RegCloseKey)> key_;
};

}  // namespace flopcheck
