// What the Windows code shares. Our programs' manifest makes the "A" functions take UTF-8.
#pragma once

#include <windows.h>

#include <optional>
#include <string>
#include <utility>

#include "bench/base/text.hpp"

namespace flopcheck {

// Owns a handle. Both of the values that mean "none" become null.
class Handle {
 public:
  explicit Handle(HANDLE handle = nullptr)
      : handle_(handle == INVALID_HANDLE_VALUE ? nullptr : handle) {}
  Handle(Handle&& other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}
  Handle& operator=(Handle&& other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Handle() {
    if (handle_ != nullptr) CloseHandle(handle_);
  }

  HANDLE get() const { return handle_; }
  explicit operator bool() const { return handle_ != nullptr; }

 private:
  HANDLE handle_;
};

inline constexpr DWORD share_all = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;

// In the user's language, and then the number: "Access is denied (error 5)".
std::string error_text(DWORD code = GetLastError());

std::string from_wide(std::wstring_view text);

inline double seconds_of(const FILETIME& time) {
  return 1e-7 * static_cast<double>(uint64_t{time.dwHighDateTime} << 32U | time.dwLowDateTime);
}

// The entries of a block of "NAME=VALUE" texts. Windows ignores the case of names, so they come in
// capitals.
Properties variables_in(std::wstring_view block);
// The paths of the DLLs that a process has loaded; nothing if it may not be read.
std::optional<Strings> modules_of(HANDLE process);

// A function that Windows' headers do not declare, or that Wine lacks; null if it is not there.
template <typename Function>
Function* system_function(const char* name, const char* library = "ntdll.dll") {
  return reinterpret_cast<Function*>(
      reinterpret_cast<void*>(GetProcAddress(GetModuleHandleA(library), name)));
}

// The console's settings outlive a program, so ours are undone for the next one that writes to it.
void restore_console();
[[noreturn]] void exit_at_once(int code);

}  // namespace flopcheck
