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

}  // namespace flopcheck
