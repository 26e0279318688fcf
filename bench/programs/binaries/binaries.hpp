// What has been read of each binary, since the packages of an environment share their largest.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "bench/machine/libraries/library_search.hpp"
#include "bench/programs/binaries/symbols.hpp"
#include "bench/programs/program.hpp"

namespace flopcheck {

// Each function reads its part of the file once, and throws a BadFile.
class Binaries {
 public:
  const Loadable& loadable(const std::string& path) { return entry(path).loadable; }
  // The names of shared libraries among its strings.
  const Strings& library_names(const std::string& path);
  const GpuCode& code(const std::string& path);
  const Exports& exports(const std::string& path);  // On Linux only.

  const LibrarySearch search;

 private:
  struct Entry {
    Loadable loadable;
    std::optional<Strings> library_names;
    std::optional<GpuCode> code;
    std::optional<Exports> exports;
  };
  Entry& entry(const std::string& path);

  std::map<std::string, Entry> entries_;  // By real path.
};

enum class GpuSign {
  none,
  names_driver,  // Only its strings name one, as those of many video and desktop libraries do.
  sure,          // It has GPU code, links a GPU library, or names one of a toolkit.
};

// A damaged file has none.
GpuSign gpu_sign_of(const std::string& path, Binaries& binaries);

}  // namespace flopcheck
