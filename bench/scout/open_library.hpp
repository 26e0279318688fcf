// Calls by name, so that the scout builds without any vendor's headers.
#pragma once

#include <dlfcn.h>

#include <string>

namespace flopcheck::scout {

class OpenLibrary {
 public:
  static constexpr int no_such_function = -9999;

  explicit OpenLibrary(const std::string& name, int mode = RTLD_NOW)
      : handle_(dlopen(name.c_str(), mode)), error_(handle_ == nullptr ? dlerror() : "") {}

  // Empty if it loaded.
  const std::string& error() const { return error_; }

  void* find(const char* symbol) const {
    return handle_ == nullptr ? nullptr : dlsym(handle_, symbol);
  }

  template <typename... Arguments>
  int call(const char* symbol, Arguments... arguments) const {
    const auto function = reinterpret_cast<int (*)(Arguments...)>(find(symbol));
    return function == nullptr ? no_such_function : function(arguments...);
  }

 private:
  void* handle_;
  std::string error_;
};

}  // namespace flopcheck::scout
