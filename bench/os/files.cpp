#include "bench/os/files.hpp"

#include <fstream>

#include "bench/base/text.hpp"
#include "bench/os/system.hpp"

namespace flopcheck {

namespace fs = std::filesystem;

std::optional<std::string> read_file(const fs::path& path, size_t max_bytes) {
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) return std::nullopt;
  std::ifstream file(path, std::ios::binary);
  if (!file) return std::nullopt;
  std::string text;
  std::array<char, 4096> chunk{};
  while (file && text.size() < max_bytes) {
    file.read(chunk.data(), static_cast<std::streamsize>(std::min(chunk.size(), max_bytes)));
    text.append(chunk.data(), file.gcount());
  }
  if (file.bad()) return std::nullopt;
  text.resize(std::min(text.size(), max_bytes));
  return text;
}

std::optional<double> read_number(const fs::path& path) {
  const auto words = split(read_file(path).value_or(""), " \n");
  return words.empty() ? std::nullopt : parse_number(words.front());
}

std::vector<fs::path> list_folder(const fs::path& folder) {
  std::vector<fs::path> paths;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    paths.push_back(entry->path());
  }
  std::ranges::sort(paths);
  return paths;
}

std::vector<std::string> list_like(const std::string& folder, const std::string& prefix) {
  Strings paths;
  for (const fs::path& path : list_folder(folder)) {
    if (path.filename().string().starts_with(prefix)) paths.push_back(path_text(path));
  }
  return paths;
}

std::vector<std::string> list_shared_libraries(const std::string& folder) {
  // The largest packages have a tenth of this.
  constexpr size_t max_entries = 200'000;
  Strings paths;
  std::error_code error;
  size_t entries = 0;
  for (fs::recursive_directory_iterator
           entry(folder, fs::directory_options::skip_permission_denied, error),
       end;
       !error && entry != end && ++entries < max_entries; entry.increment(error)) {
    const std::string name = entry->path().filename().string();
    if (name == "__pycache__" || name == "include") entry.disable_recursion_pending();
    if (is_library_file(name)) paths.push_back(path_text(entry->path()));
  }
  std::ranges::sort(paths);
  return paths;
}

bool is_library_file(std::string_view name) {
  if (this_system == System::gnu_linux) return name.ends_with(".so") || mentions(name, ".so.");
  return lower_case(name).ends_with(".dll") || name.ends_with(".pyd");
}

bool is_folder(const fs::path& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

std::string nearest_existing(const std::string& path) {
  std::string nearest = path;
  while (!nearest.empty() && !path_exists(nearest)) nearest = folder_name(nearest);
  return !nearest.empty() ? nearest : path.starts_with('/') ? "/" : ".";
}

std::string link_target(const fs::path& link) {
  std::error_code ignored;
  return path_text(fs::read_symlink(link, ignored));
}

bool path_exists(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

}  // namespace flopcheck
