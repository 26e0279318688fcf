// What flopcheck knows about particular packages and programs. Any other is judged by its files.
// Where a package's build information must be read, build_information.cpp has a reader for it.
#pragma once

#include <span>

#include "bench/programs/program.hpp"

namespace flopcheck {

// What to install for a GPU build: pip's arguments, after any variables. "{major}" stands for
// CUDA's major version, "{tag}" for a name such as cu126, and "{parts}" for its installed parts.
// Empty where there is no such command.
struct GpuBuilds {
  std::string_view cuda;
  std::string_view before_cuda_13;  // If that differs.
  std::string_view rocm, intel;
  std::string_view conda;      // conda-forge's CUDA build.
  std::string_view otherwise;  // In words.
};

// What differs for a package on Windows.
struct OnWindows {
  std::string_view roots;
  bool searches_path = false;  // It loads its DLLs in a way that looks on PATH.
  std::string_view cuda;       // In place of GpuBuilds::cuda, if that would give a CPU build.
  std::string_view otherwise;
};

// The lists are shell patterns, separated by spaces. A file's pattern is relative to site-packages,
// or to the environment if it starts with "/".
struct KnownPackage {
  std::string_view title;
  std::string_view folders;    // Empty for a program that is no Python package.
  std::string_view plugins;    // The prefixes of its other folders' names.
  std::string_view users;      // A script that imports one of these uses this package.
  std::string_view owners;     // The distributions that supply those folders.
  std::string_view cpu_owner;  // A CPU-only owner whose name does not end in "-cpu".
  std::string_view parts;      // Plugins and companions, which are replaced with it.
  bool parts_match = false;    // The parts must have the owner's version.
  std::string_view roots, partial_roots;
  std::string_view needs;  // The toolkit's libraries that it opens by name.
  std::string_view tries;  // The same, but needed only if it requires their wheels.
  std::string_view host;   // The title of the package that it loads first.
  bool host_is_optional = false;
  std::optional<Api> api;         // Nothing if its build information or its files tell.
  bool loads_wheels = false;      // It finds NVIDIA's wheels by itself.
  std::string_view preload_call;  // The Python call that makes it find them.
  bool compiles_kernels = false;
  GpuBuilds builds;
  OnWindows on_windows;
};

// A host comes before the packages that load it.
std::span<const KnownPackage> known_packages();
const KnownPackage* known_package(std::string_view title);
const KnownPackage* known_package(const Program& program);

// Whether this entry of site-packages is one of the package's plugins.
bool is_plugin_of(const KnownPackage& known, std::string_view entry);

// A variable that can make a package use the CPU.
struct CpuVariable {
  std::string_view title;
  const char* name;
  bool (*selects_cpu)(const std::string& value, Api api);  // The value is in lower case.
};

std::span<const CpuVariable> cpu_variables();

}  // namespace flopcheck
