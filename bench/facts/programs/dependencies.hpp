// Follows a program's libraries as the dynamic linker would, and runs none of them.
#pragma once

#include <string>

#include "bench/facts/programs/library_search.hpp"
#include "bench/model/program.hpp"

namespace flopcheck {

// How a program comes to be loaded.
struct Startup {
  std::string interpreter;  // The program that opens the roots; its RPATH serves them too.
  Strings roots;            // Files.
  Strings declared;         // Names that the first root is known to open.
  SearchFolders preloaded;  // Where the framework's own code looks when the linker finds nothing.
  Strings nearby;           // Folders that are not searched and may hold what is missing.
  bool reads_gpu_code = true;
};

// Adds the libraries, the gaps, the GPU code and the unreadable files to the program.
void follow_dependencies(const Startup& startup, const LibrarySearch& search, Program& program);

}  // namespace flopcheck
