// What nvcc compiled for this build. CMake generates the definition.
#pragma once

#include <map>
#include <string>
#include <vector>

#ifdef _WIN32
#define FLOPCHECK_OPEN_DATA(name) ".section .rdata,\"dr\"\n"
#define FLOPCHECK_CLOSE_DATA ".text"
#else
#define FLOPCHECK_OPEN_DATA(name) ".pushsection .rodata\n.hidden " #name "\n"
#define FLOPCHECK_CLOSE_DATA ".popsection"
#endif

// Declares `name` as the bytes of a file, with a NUL after them.
#define FLOPCHECK_EMBED(name, path)                                                         \
  asm(FLOPCHECK_OPEN_DATA(name) ".balign 16\n.globl " #name "\n" #name ":\n.incbin \"" path \
                                "\"\n.byte 0\n" FLOPCHECK_CLOSE_DATA);                      \
  extern "C" const char name[]

namespace flopcheck::cuda {

struct Build {
  std::vector<int> architectures;  // Ascending, as 10 * major + minor. The first also has PTX.
  std::map<std::string, const char*> images;  // By schedule.
  const char* check_ptx;                      // ptx_check.cl
};

extern const Build build;

}  // namespace flopcheck::cuda
