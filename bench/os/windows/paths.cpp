#include "bench/os/files.hpp"
#include "bench/os/windows/win32.hpp"
// This header needs windows.h first.
#include <shlwapi.h>

namespace flopcheck {

std::vector<std::string> list_matching(const std::string& folder, const std::string& pattern) {
  Strings paths = {folder};
  for (const std::string& part : split(pattern, "/")) {
    Strings below;
    for (const std::string& path : paths) {
      for (const std::string& entry : list_like(path, "")) {
        if (matches_pattern(file_name(entry), part)) below.push_back(entry);
      }
    }
    paths = below;
  }
  return paths;
}

std::string find_on_path(const std::string& name) {
  const std::string file = lower_case(name).ends_with(".exe") ? name : name + ".exe";
  for (const std::string& folder : split(with_slashes(environment_text("PATH")), ";\"")) {
    std::string path = join({folder, file}, "/");
    if (path_exists(path) && !is_folder(path)) return path;
  }
  return "";
}

bool matches_pattern(const std::string& name, const std::string& pattern) {
  return PathMatchSpecA(name.c_str(), pattern.c_str()) != 0;
}

std::string with_slashes(std::string_view path) {
  return replaced(valid_utf8(path), "\\", "/");
}

bool is_absolute_path(std::string_view path) {
  const std::string text = with_slashes(path);
  return text.starts_with("//") || text.find(":/") == 1;
}

std::string real_path(const std::string& path) {
  const Handle file(CreateFileA(path.c_str(), 0, share_all, nullptr, OPEN_EXISTING,
                                FILE_FLAG_BACKUP_SEMANTICS, nullptr));
  if (!file) return "";
  std::wstring name(UNICODE_STRING_MAX_CHARS, L'\0');
  name.resize(GetFinalPathNameByHandleW(file.get(), name.data(), UNICODE_STRING_MAX_CHARS, 0));
  // Some RAM disks and network drives cannot tell.
  if (name.empty()) return path_text(std::filesystem::absolute(path).lexically_normal());
  return replaced(replaced(with_slashes(from_wide(name)), "//?/UNC/", "//"), "//?/", "");
}

std::string state_folder() {
  const std::string folder = with_slashes(environment_text("LOCALAPPDATA"));
  return is_absolute_path(folder) ? folder : "";
}

}  // namespace flopcheck
