// Follows a program's libraries as the dynamic linker would, and runs none of them.
#pragma once

#include <string>

#include "bench/programs/binaries/binaries.hpp"
#include "bench/programs/program.hpp"

namespace flopcheck {

// How a program comes to be loaded.
struct Startup {
  std::string interpreter;  // The program that opens the roots; its RPATH serves them too.
  Strings loaded_before;    // Another package's files. What they lack is that package's affair.
  Strings roots;            // Files.
  Strings partial_roots;    // Files that only some of its work loads.
  // Names that the first root is known to open: always, for some of its work, and if they are
  // there.
  Strings declared, partly_declared, tried;
  SearchFolders own;           // Where its own code makes the linker look first.
  SearchFolders preloaded;     // Where its own code looks when the linker finds nothing.
  Strings nearby;              // Folders that are not searched and may hold what is missing.
  bool reads_contents = true;  // The GPU code and the symbols.
};

// Adds the libraries, the GPU code and all that is amiss with them to the program. Gives the paths
// of the files that it would load.
Strings follow_dependencies(const Startup& startup, Binaries& binaries, Program& program);

}  // namespace flopcheck
