// Finds the packages of a Python environment that could use a GPU, from their files alone.
#pragma once

#include "bench/programs/binaries/binaries.hpp"
#include "bench/programs/python/distributions.hpp"
#include "bench/programs/python/python_environment.hpp"

namespace flopcheck {

// A package before its libraries are followed. Its entry in the table has been applied.
struct PackageDraft {
  Program program;
  Startup startup;
  const Distributions& installed;
  const Program* host = nullptr;
  bool loads_wheels = false;
  bool is_supported = true;  // False for a build for a device that flopcheck does not know.
  std::string own_loader;    // The file that has its built-in OpenCL loader.
};

// Adds what a known package's own files say about how it was built.
void read_build_information(PackageDraft& draft);

// The known packages, and with `all` also any other that has GPU code or opens a GPU library. Where
// two folders hold a package, the first counts, as it does for Python.
std::vector<Program> inspect_packages(const PythonEnvironment& environment, bool all,
                                      Binaries& binaries);

}  // namespace flopcheck
