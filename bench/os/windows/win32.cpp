#include "bench/os/windows/win32.hpp"

#include <fmt/format.h>

#include <system_error>

namespace flopcheck {

std::string error_text(DWORD code) {
  std::string text = trim(std::system_category().message(static_cast<int>(code)));
  if (text.ends_with('.')) text.pop_back();
  return fmt::format("{} (error {})", text, code);
}

std::string from_wide(std::wstring_view text) {
  std::string bytes(3 * text.size(), '\0');
  bytes.resize(WideCharToMultiByte(CP_UTF8, 0, text.data(), static_cast<int>(text.size()),
                                   bytes.data(), static_cast<int>(bytes.size()), nullptr, nullptr));
  return bytes;
}

}  // namespace flopcheck
