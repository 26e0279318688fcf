#include "bench/os/shared_library.hpp"

#include <dlfcn.h>
#include <link.h>

#include "bench/os/files.hpp"

namespace flopcheck {

OpenLibrary::OpenLibrary(const std::string& name, Binding binding)
    : handle_(dlopen(name.c_str(), binding == Binding::lazy ? RTLD_LAZY : RTLD_NOW)),
      error_(handle_ == nullptr ? dlerror() : ""),
      missing_(error_.starts_with(name + ": cannot open shared object file: No such")) {}

void* OpenLibrary::find(const char* symbol) const {
  return handle_ == nullptr ? nullptr : dlsym(handle_, symbol);
}

std::string file_holding(const void* address) {
  Dl_info info{};
  return dladdr(address, &info) == 0 || info.dli_fname == nullptr ? "" : real_path(info.dli_fname);
}

Strings loaded_libraries() {
  Strings paths;
  const auto take = [](dl_phdr_info* library, size_t /*size*/, void* into) {
    // The program itself and the kernel's own library have no path.
    if (mentions(library->dlpi_name, "/"))
      static_cast<Strings*>(into)->push_back(real_path(library->dlpi_name));
    return 0;
  };
  dl_iterate_phdr(take, &paths);
  std::erase(paths, "");
  return paths;
}

}  // namespace flopcheck
