// A shared library that is opened at run time and never closed.
#pragma once

#include "bench/base/text.hpp"
#include "bench/os/system.hpp"

namespace flopcheck {

// Calls by name, so that no vendor's headers are needed.
class OpenLibrary {
 public:
  // Binding lazily, a library loads even if it needs a function that no other has.
  enum class Binding { now, lazy };
  explicit OpenLibrary(const std::string& name, Binding binding = Binding::now);

  // Empty if it loaded.
  const std::string& error() const { return error_; }

  // True if the file does not exist. False if it is damaged or lacks another library.
  bool is_missing() const { return missing_; }

  void* find(const char* symbol) const;

  template <typename... Arguments>
  int call(const char* symbol, Arguments... arguments) const {
    const auto function = reinterpret_cast<int (*)(Arguments...)>(find(symbol));
    return function == nullptr ? no_such_function : function(arguments...);
  }

 private:
  void* handle_;
  std::string error_;
  bool missing_ = false;
};

// The real path of the loaded file that holds `address`; empty if there is none.
std::string file_holding(const void* address);

// The real paths of the shared libraries that this process has loaded.
Strings loaded_libraries();

}  // namespace flopcheck
