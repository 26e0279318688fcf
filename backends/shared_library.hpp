// A library opened at run time. It is never closed: drivers and thread pools rarely survive that.
#pragma once

#include <dlfcn.h>

#include <filesystem>
#include <string>

#include "backends/plugin_kit.hpp"

namespace flopcheck {

class SharedLibrary {
 public:
  // Throws a Failure with `if_missing` and the loader's reason.
  SharedLibrary(const std::string& name, FlopcheckStatus if_missing)
      : name_(name), handle_(dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL)) {
    if (handle_ != nullptr) return;
    const std::string reason = dlerror();
    // A library that is there and does not load is broken, whatever its absence would mean.
    const bool missing = reason.starts_with(name + ": cannot open shared object file: No such");
    throw kit::Failure(missing ? if_missing : FLOPCHECK_ERROR, reason);
  }

  // Null if the library lacks the symbol.
  template <typename Pointer>
  Pointer find(const char* symbol) const {
    return reinterpret_cast<Pointer>(dlsym(handle_, symbol));
  }

  template <typename Pointer>
  Pointer require(const char* symbol) const {
    if (const auto found = find<Pointer>(symbol)) return found;
    throw kit::Failure(FLOPCHECK_ERROR, name_ + " has no symbol " + symbol);
  }

 private:
  std::string name_;
  void* handle_;
};

// The real path of the loaded file that holds `address`; empty if there is none.
inline std::filesystem::path file_holding(const void* address) {
  Dl_info info{};
  std::error_code ignored;
  if (dladdr(address, &info) == 0 || info.dli_fname == nullptr) return {};
  return std::filesystem::canonical(info.dli_fname, ignored);
}

}  // namespace flopcheck
