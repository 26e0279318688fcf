// What the files of a program, a library or a framework say about its use of GPUs. Users store
// these values with `doctor --save`, so a member keeps its name and its meaning.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "backends/opencl/registrations/loader.hpp"
#include "bench/base/names.hpp"
#include "bench/model/library.hpp"
#include "bench/programs/package.hpp"
#include "bench/results/run.hpp"

namespace flopcheck {

// How a program reaches a GPU.
enum class Api { cuda, rocm, level_zero, vulkan, opencl, directml };

constexpr auto names_of(Api /*any*/) {
  return std::array{"CUDA", "ROCm", "Level Zero", "Vulkan", "OpenCL", "DirectML"};
}

// A symbol that one file imports, and no file that is loaded with it defines.
struct MissingSymbol {
  std::string file;
  std::string symbol;
  Library library;         // The one that should define it; without a name if that is not known.
  std::string other_copy;  // A file of the same name that does.
};

// A symbol version that one file needs and the library that it would get lacks. On Windows
// it is a version of the Visual C++ runtime.
struct VersionGap {
  std::string file;
  std::string library;
  std::string needed;  // "GLIBC_2.38"
  std::string newest;  // Of that family, in the library.
};

// The GPU code in one file. A CUDA architecture is spelled "86", "90a" or "100f".
struct GpuCode {
  std::string file;
  bool from_toolkit = false;  // The file is one of NVIDIA's libraries.
  bool in_root = false;       // It is the program itself, and no library that it loads.
  Strings machine_code;
  Strings ptx;
  int ptx_version = 0;  // The newest: 84 for PTX ISA 8.4.
  uint64_t bytes = 0;
  Strings amd_targets;  // "gfx1100"
};

struct Program {
  std::string name;
  std::string path;
  bool asked = false;      // It decides the answer to --for. Otherwise it was only found nearby.
  bool framework = false;  // A Python package that flopcheck knows.
  bool cpu_only = false;   // A known program or package that was built without GPU support.
  bool compiles_kernels = false;  // At run time, so the code in its files does not decide.
  int cuda_version = 0;           // Of its toolkit, as cuDriverGetVersion would give it.
  std::string cudnn_built_with;
  std::string cudnn_found;
  Libraries libraries;  // Those for GPUs, and any other that is missing.
  std::vector<VersionGap> gaps;
  std::vector<GpuCode> code;
  IcdLoader loader;
  Strings unreadable;          // Files that would be loaded and are damaged, each with the reason.
  std::string kind;            // Its title among the known packages.
  bool incidental = false;     // It can use a GPU, and is mostly installed for something else.
  std::vector<Api> built_for;  // Empty if only its libraries tell.
  std::string backend;         // The one of its plugins that was followed.
  std::vector<MissingSymbol> missing_symbols;
  Strings lacking;  // The toolkit's parts, other than libraries on its path, that it would miss.
  std::optional<std::vector<Icd>> vulkan_drivers;  // Nothing if they were not looked for.
  Package package;
  // It is a CPU-only build beside a GPU build, and nothing shows which of them is meant.
  bool maybe_unused = false;
};

// The framework that it extends; null if there is none. Frameworks come first, so this is quick.
template <typename Programs>
auto* host_of(const Program& program, Programs& programs) {
  const auto host = program.package.host.empty()
                        ? programs.end()
                        : std::ranges::find(programs, program.package.host, &Program::path);
  return host == programs.end() ? nullptr : &*host;
}

inline const std::vector<Program>& programs_of(const Facts& facts) {
  return part_of<std::vector<Program>>(facts);
}

inline Subject subject_of(const Program& program) {
  return {Subject::program, program.path};
}

}  // namespace flopcheck
