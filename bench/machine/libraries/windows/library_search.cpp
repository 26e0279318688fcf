// Windows' search for a DLL: the folders that whoever loads it names, the system's, and then PATH.
#include "bench/machine/libraries/library_search.hpp"

#include "bench/machine/libraries/loadable.hpp"
#include "bench/machine/libraries/windows/toolkits.hpp"
#include "bench/os/files.hpp"

namespace flopcheck {
namespace {

constexpr size_t max_alternatives = 6;

const std::string& windows_folder() {
  static const std::string folder = real_path(environment_text("SystemRoot"));
  return folder;
}

bool is_for_another_processor(const std::string& path) {
  try {
    return !is_for_this_machine(BinaryFile(path));
  } catch (const BadFile&) {
    return false;
  }
}

void add_alternative(Library& library, const std::string& path) {
  const std::string real = real_path(path);
  if (!real.empty() && real != library.real_path &&
      library.alternatives.size() < max_alternatives && !is_for_another_processor(real))
    add_once(library.alternatives, folder_name(real) + "/" + lower_case(file_name(real)));
}

}  // namespace

SearchFolders embedded_folders(const std::string& tag, const std::string& /*list*/,
                               const std::string& file) {
  if (tag == "RUNPATH") return {};
  return {{folder_name(file), "the folder of " + file_name(file)}};
}

LibrarySearch::LibrarySearch() {
  for (const std::string& entry : split(with_slashes(environment_text("PATH")), ";\""))
    variable_folders_.push_back({entry, "the PATH entry " + entry});
}

Library LibrarySearch::find(const std::string& name, const OwnFolders& own) const {
  if (mentions(name, "/")) {
    return path_exists(name) ? Library{name, name, real_path(name), "its full name"}
                             : Library{name};
  }
  SearchFolders folders = own.first;
  folders.push_back({windows_folder() + "/System32", "the system's folder"});
  if (own.searches_path) {
    folders.push_back({windows_folder(), "Windows' folder"});
    append(folders, variable_folders_);
  }
  append(folders, own.later);
  Library library{.name = name};
  // Windows passes over a file for another processor, and blames it if there is no other.
  for (const bool fits : {true, false}) {
    for (const auto& [folder, reason] : folders) {
      const std::string real = real_path(join({folder, name}, "/"));
      if (real.empty() || is_folder(real) || is_for_another_processor(real) == fits) continue;
      if (library.path.empty()) library = {name, real, real, reason};
      add_alternative(library, real);
    }
  }
  return library;
}

void LibrarySearch::add_alternatives(Library& library, const Strings& more) const {
  Strings folders = more;
  for (const SearchFolder& folder : variable_folders_) folders.push_back(folder.path);
  append(folders, toolkit_dll_folders());
  for (const std::string& folder : folders) add_alternative(library, folder + "/" + library.name);
  const size_t version = library.name.find("64_");
  for (const std::string& folder : version == std::string::npos ? Strings() : folders) {
    for (const std::string& path :
         list_matching(folder, library.name.substr(0, version) + "64_*.dll"))
      add_alternative(library, path);
  }
}

// A name such as api-ms-win-crt-heap-l1-1-0.dll is no file, but a set of the system's functions.
bool LibrarySearch::is_part_of_system(const std::string& name_or_path) const {
  const std::string text = lower_case(name_or_path);
  return text.starts_with("api-ms-") || text.starts_with("ext-ms-") ||
         text.starts_with(lower_case(windows_folder()) + "/system32/");
}

Strings LibrarySearch::names_like(const std::string& /*prefix*/) const {
  return {};
}

}  // namespace flopcheck
