// Reads of the machine that never throw and never block: a broken machine must not stop us.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace flopcheck {

// Within flopcheck a path is UTF-8 and has forward slashes, on Windows too.
std::string with_slashes(std::string_view path);
inline std::string path_text(const std::filesystem::path& path) {
  return with_slashes(path.string());
}
bool is_absolute_path(std::string_view path);

// The first `max_bytes` of a regular file; nothing if it is anything else or cannot be read.
std::optional<std::string> read_file(const std::filesystem::path& path, size_t max_bytes = 1 << 20);

// The number that a file such as a sysfs attribute starts with.
std::optional<double> read_number(const std::filesystem::path& path);

// Sorted; empty if the folder cannot be read.
std::vector<std::filesystem::path> list_folder(const std::filesystem::path& folder);

// The folder's entries whose names start with `prefix`, sorted.
std::vector<std::string> list_like(const std::string& folder, const std::string& prefix);

// The paths below the folder that match a shell's pattern, such as "lib/python3*/site-packages".
std::vector<std::string> list_matching(const std::string& folder, const std::string& pattern);
// The pattern may have * and ?.
bool matches_pattern(const std::string& name, const std::string& pattern);
// Whether the name is that of a shared library or a compiled Python module on this system.
bool is_library_file(std::string_view name);
// The shared libraries at any depth below the folder. Links to folders are not followed.
std::vector<std::string> list_shared_libraries(const std::string& folder);
// The program of this name on PATH; empty if there is none.
std::string find_on_path(const std::string& name);

bool path_exists(const std::filesystem::path& path);
bool is_folder(const std::filesystem::path& path);
// The path itself if it exists, or else the nearest above it that does.
std::string nearest_existing(const std::string& path);
// With every link followed; empty if it leads nowhere.
std::string real_path(const std::string& path);

// What a link says, whether or not that exists; empty if it cannot be read.
std::string link_target(const std::filesystem::path& link);

// Where this user's programs keep their state; empty if there is no such place.
std::string state_folder();

// Empty if the variable is not set.
std::string environment_text(const char* name);

}  // namespace flopcheck
