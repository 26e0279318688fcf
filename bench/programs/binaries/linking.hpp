// Whether the files that a program loads offer each other the symbols that they need.
#pragma once

#include <deque>

#include "bench/programs/binaries/binaries.hpp"

namespace flopcheck {

struct LoadedFile {
  Library library;  // How it was found. A root has only its path.
  const Loadable& loadable;
  OwnFolders folders;
  bool of_host = false;  // Another package had loaded it.
  bool required = true;
  Strings opens;  // By name.
};

struct LoadedFiles {
  std::deque<LoadedFile> files;
  std::map<std::string, const LoadedFile*> by_name;  // Null for a file that is damaged.

  const LoadedFile* named(const std::string& name) const {
    const auto found = by_name.find(name);
    return found == by_name.end() ? nullptr : found->second;
  }
};

std::vector<VersionGap> find_version_gaps(const LoadedFiles& loaded);

// At most one for each file. A symbol could come from code that we do not see, such as Python's, so
// it counts only where its source is certain.
std::vector<MissingSymbol> find_missing_symbols(const LoadedFiles& loaded, Binaries& binaries);

}  // namespace flopcheck
