// A library opened at run time. It is never closed: drivers and thread pools rarely survive that.
#pragma once

#include <cstdlib>

#include "backends/plugin_kit.hpp"
#include "bench/base/text.hpp"
#include "bench/os/shared_library.hpp"
#include "bench/os/system.hpp"

namespace flopcheck {

class SharedLibrary {
 public:
  // Throws a Failure with `if_missing` and the loader's reason.
  SharedLibrary(const std::string& name, FlopcheckStatus if_missing) : name_(name), library_(name) {
    // A library that is there and does not load is broken, whatever its absence would mean.
    if (!library_.error().empty())
      throw kit::Failure(library_.is_missing() ? if_missing : FLOPCHECK_ERROR, library_.error());
  }

  // The file that the environment variable names or, if it is not set, the first of `names` that is
  // installed. With none there, an absent Failure gives the loader's reason for the first. The
  // files in VARIABLE_PARTS are loaded before the named one, and so stand for their names.
  static SharedLibrary first_of(const char* variable, const std::vector<std::string>& names) {
    const char* chosen = std::getenv(variable);
    if (chosen != nullptr && *chosen != '\0') {
      const char* parts = std::getenv((variable + std::string("_PARTS")).c_str());
      // One that does not load is a fault only if the library needs it, which then says so.
      for (const std::string& part : split(parts == nullptr ? "" : parts, list_separator))
        const OpenLibrary loaded(part);
      return {chosen, FLOPCHECK_ABSENT};
    }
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
    return reinterpret_cast<Pointer>(library_.find(symbol));
  }

  template <typename Pointer>
  Pointer require(const char* symbol) const {
    if (const auto found = find<Pointer>(symbol)) return found;
    throw kit::Failure(FLOPCHECK_ERROR, name_ + " has no symbol " + symbol);
  }

 private:
  std::string name_;
  OpenLibrary library_;
};

}  // namespace flopcheck
