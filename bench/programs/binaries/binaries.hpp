// Reads a program's binaries, and follows its libraries as the dynamic linker would. Runs nothing.
#pragma once

#include "bench/machine/libraries/library_search.hpp"
#include "bench/programs/binaries/symbols.hpp"
#include "bench/programs/program.hpp"

namespace flopcheck {

// A cache, since the packages of an environment share large libraries. Throws a BadFile.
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
  names_driver,  // Only its strings name a driver, as those of many video and desktop libraries do.
  sure,          // It has GPU code, links a GPU library, or names one of a toolkit.
};

// `none` for a damaged file.
GpuSign gpu_sign_of(const std::string& path, Binaries& binaries);

// How a program comes to be loaded.
struct Startup {
  std::string interpreter;  // The program that opens the roots; its RPATH serves them too.
  Strings loaded_before;    // The host package's files. Their problems are reported for the host.
  Strings roots;            // Files.
  Strings partial_roots;    // Files that only some of its work loads.
  // Names that the first root is known to open: always, for some of its work, or if they exist.
  Strings declared, partly_declared, tried;
  SearchFolders own;           // Where its own code makes the linker look first.
  SearchFolders preloaded;     // Where its own code looks when the linker finds nothing.
  Strings nearby;              // Folders that are not searched and may hold what is missing.
  bool reads_contents = true;  // The GPU code and the symbols.
};

// Adds the libraries, the GPU code and their problems to the program. Gives the paths of the files
// that it would load.
Strings follow_dependencies(const Startup& startup, Binaries& binaries, Program& program);
// Does that, and adds the versions of CUDA and cuDNN and the drivers that its loaders would find.
Strings examine_files(const Startup& startup, Binaries& binaries, Program& program);

}  // namespace flopcheck
