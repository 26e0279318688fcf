#include "bench/os/shared_library.hpp"

#include <fmt/format.h>

#include "bench/os/files.hpp"
#include "bench/os/windows/win32.hpp"
// This header needs windows.h first.
#include <psapi.h>

namespace flopcheck {
namespace {

// The largest frameworks load a few hundred.
constexpr size_t max_modules = 4096;

std::string module_path(HANDLE process, HMODULE module) {
  std::wstring name(UNICODE_STRING_MAX_CHARS, L'\0');
  name.resize(GetModuleFileNameExW(process, module, name.data(), UNICODE_STRING_MAX_CHARS));
  return with_slashes(from_wide(name));
}

// Empty if it is not there. Windows' own search would also take one from the current folder, and
// would not tell a DLL that is absent from one that lacks another.
std::string located_library(const std::string& name) {
  if (mentions(with_slashes(name), "/")) return real_path(name);
  for (const std::string& folder :
       split(environment_text("SystemRoot") + "/System32;" + environment_text("PATH"), ";\"")) {
    std::string path = is_absolute_path(folder) ? real_path(join({folder, name}, "/")) : "";
    if (!path.empty()) return path;
  }
  return "";
}

}  // namespace

OpenLibrary::OpenLibrary(const std::string& name, Binding /*binding*/) {
  const std::string file = replaced(located_library(name), "/", "\\");
  missing_ = file.empty();
  // With a whole path, the DLLs beside it are found too.
  handle_ =
      missing_ ? nullptr : LoadLibraryExA(file.c_str(), nullptr, LOAD_WITH_ALTERED_SEARCH_PATH);
  if (handle_ != nullptr) return;
  const DWORD code = GetLastError();
  error_ = name + ": " +
           (missing_                       ? "there is no such DLL"
            : code == ERROR_MOD_NOT_FOUND  ? "it needs another DLL, which is not there (error 126)"
            : code == ERROR_BAD_EXE_FORMAT ? "it is damaged, or not for 64-bit Windows (error 193)"
                                           : error_text(code));
}

void* OpenLibrary::find(const char* symbol) const {
  if (handle_ == nullptr) return nullptr;
  return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(handle_), symbol));
}

std::string file_holding(const void* address) {
  HMODULE module = nullptr;
  const DWORD flags =
      GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT;
  if (GetModuleHandleExA(flags, static_cast<const char*>(address), &module) == 0) return "";
  return real_path(module_path(GetCurrentProcess(), module));
}

std::optional<Strings> modules_of(HANDLE process) {
  std::vector<HMODULE> modules(max_modules);
  DWORD bytes = 0;
  if (EnumProcessModules(process, modules.data(), max_modules * sizeof(void*), &bytes) == 0)
    return std::nullopt;
  Strings paths;
  // The first is the program itself.
  for (size_t index = 1; index < std::min(bytes / sizeof(void*), max_modules); ++index)
    paths.push_back(module_path(process, modules[index]));
  return paths;
}

Strings loaded_libraries() {
  return modules_of(GetCurrentProcess()).value_or(Strings());
}

}  // namespace flopcheck
