#include "bench/os/shared_library.hpp"

#include <fmt/format.h>

#include "bench/os/files.hpp"
#include "bench/os/windows/win32.hpp"
// It needs windows.h first.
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

}  // namespace

OpenLibrary::OpenLibrary(const std::string& name, Binding /*binding*/) {
  const bool has_folder = mentions(with_slashes(name), "/");
  const std::string file = has_folder ? replaced(real_path(name), "/", "\\") : name;
  // With a whole path, the DLLs beside it are found too.
  handle_ = LoadLibraryExA(file.c_str(), nullptr, has_folder ? LOAD_WITH_ALTERED_SEARCH_PATH : 0);
  if (handle_ != nullptr) return;
  const DWORD code = GetLastError();
  // Windows gives one code for a DLL that is not there, and for one that lacks another.
  missing_ = has_folder ? file.empty()
                        : code == ERROR_MOD_NOT_FOUND &&
                              SearchPathA(nullptr, name.c_str(), nullptr, 0, nullptr, nullptr) == 0;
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
