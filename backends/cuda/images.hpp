// What nvcc compiled for this build. CMake generates the definition.
#pragma once

#include <map>
#include <string>
#include <vector>

// Declares `name` as the bytes of a file, with a NUL after them.
#define FLOPCHECK_EMBED(name, path)                                                   \
  asm(".pushsection .rodata\n.balign 16\n.hidden " #name "\n.globl " #name "\n" #name \
      ":\n.incbin \"" path "\"\n.byte 0\n.popsection");                               \
  extern "C" __attribute__((visibility("hidden"))) const char name[]

namespace flopcheck::cuda {

struct Build {
  std::vector<int> architectures;  // Ascending, as 10 * major + minor. The first also has PTX.
  std::map<std::string, const char*> images;  // By schedule.
  const char* check_ptx;                      // ptx_check.cl
};

extern const Build build;

}  // namespace flopcheck::cuda
