// The dynamic linker's search for a library, redone by reading, so that it can say why.
#pragma once

#include "bench/model/library.hpp"

namespace flopcheck {

struct SearchFolder {
  std::string path;
  std::string reason;
};

using SearchFolders = std::vector<SearchFolder>;

// What the file that asks adds to the search.
struct OwnFolders {
  SearchFolders first;        // Before LD_LIBRARY_PATH: RPATH.
  SearchFolders later;        // After it: RUNPATH.
  bool searches_path = true;  // On Windows, where PATH takes the place of LD_LIBRARY_PATH.
};

// The entries of an RPATH or RUNPATH in this file, with $ORIGIN replaced. On Windows, the
// file's own folder stands for its RPATH.
SearchFolders embedded_folders(const std::string& tag, const std::string& list,
                               const std::string& file);

class LibrarySearch {
 public:
  LibrarySearch();

  Library find(const std::string& name, const OwnFolders& own = {}) const;

  // Adds the files of any version of this library, on the path, in the usual places of toolkits and
  // drivers, and in `more`.
  void add_alternatives(Library& library, const Strings& more = {}) const;

  // It is a part of Windows, which supplies whatever it needs.
  bool is_part_of_system(const std::string& name_or_path) const;

  // The names on the search path that start with this.
  Strings names_like(const std::string& prefix) const;  // None on Windows.

 private:
  SearchFolders variable_folders_;
  std::map<std::string, Strings> cache_;
};

// The paths for each name, the preferred one first, from the bytes of glibc's ld.so.cache. Damage
// gives fewer entries.
std::map<std::string, Strings> parse_linker_cache(std::string_view bytes);

}  // namespace flopcheck
