// A library opened at run time. It is never closed: drivers and thread pools rarely survive that.
#pragma once

#include <dlfcn.h>

#include <cstdlib>
#include <filesystem>
#include <string>
#include <vector>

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

  // The file that the environment variable names or, if it is not set, the first of `names` that is
  // installed. With none there, an absent Failure gives the loader's reason for the first.
  static SharedLibrary first_of(const char* variable, const std::vector<std::string>& names) {
    const char* chosen = std::getenv(variable);
    if (chosen != nullptr && *chosen != '\0') return {chosen, FLOPCHECK_ABSENT};
    std::string reason;
    for (const std::string& name : names) {
      try {
        return {name, FLOPCHECK_ABSENT};
      } catch (const kit::Failure& failure) {
        if (failure.status() != FLOPCHECK_ABSENT) throw;
        if (reason.empty()) reason = failure.what();
      }
    }
    throw kit::Failure(FLOPCHECK_ABSENT, reason);
  }

  const std::string& name() const { return name_; }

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
