#pragma once

#include <dlfcn.h>

// The real function behind a preloaded one. The plugin keeps the loader out of the global scope,
// where RTLD_NEXT would look.
template <typename Function>
Function* from_loader(const char* name) {
  return reinterpret_cast<Function*>(dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), name));
}
