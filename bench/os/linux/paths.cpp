#include <fnmatch.h>
#include <glob.h>
#include <unistd.h>

#include "bench/base/text.hpp"
#include "bench/os/files.hpp"

namespace flopcheck {

std::vector<std::string> list_matching(const std::string& folder, const std::string& pattern) {
  std::string literal = folder;
  for (const char* special : {"\\", "*", "?", "["})
    literal = replaced(literal, special, std::string("\\") + special);
  glob_t found{};
  Strings paths;
  if (glob((literal + "/" + pattern).c_str(), 0, nullptr, &found) == 0)
    paths.assign(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  return paths;
}

std::string find_on_path(const std::string& name) {
  for (const std::string& folder : split(environment_text("PATH"), ":")) {
    std::string path = join({folder, name}, "/");
    if (access(path.c_str(), X_OK) == 0 && !is_folder(path)) return path;
  }
  return "";
}

bool matches_pattern(const std::string& name, const std::string& pattern) {
  return fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
}

std::string with_slashes(std::string_view path) {
  return std::string(path);
}

bool is_absolute_path(std::string_view path) {
  return path.starts_with('/');
}

std::string real_path(const std::string& path) {
  std::error_code ignored;
  return path.empty() ? "" : std::filesystem::canonical(path, ignored).string();
}

std::string state_folder() {
  std::string state = environment_text("XDG_STATE_HOME");
  if (is_absolute_path(state)) return state;
  const std::string home = environment_text("HOME");
  return is_absolute_path(home) ? home + "/.local/state" : "";
}

}  // namespace flopcheck
