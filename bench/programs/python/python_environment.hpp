// A Python installation, a conda environment or a virtual one, from its files alone.
#pragma once

#include "bench/machine/libraries/library_search.hpp"

namespace flopcheck {

struct PythonEnvironment {
  std::string prefix;
  std::string interpreter;
  Strings sites;              // The folders of packages, in the order of Python's own search.
  SearchFolders dll_folders;  // The folders that it adds to the DLL search on Windows.
};

bool is_environment(const std::string& prefix);
PythonEnvironment environment_at(const std::string& prefix, std::string interpreter = "");

// The environment of an interpreter, a Python script, a pyenv shim or a project's folder.
std::optional<PythonEnvironment> environment_behind(const std::string& path);

// Adds the folders that the .pth files in its sites put on Python's path, as editable installs do.
void add_path_files(PythonEnvironment& environment);

// A value from pyvenv.cfg; empty if there is none.
std::string venv_setting(const std::string& prefix, const std::string& key);
// The nearest of the path and the folders above it that has this entry; empty if none has.
std::string nearest_with(const std::string& path, const std::string& entry);

// The folder of packages that the path lies in; empty if there is none.
std::string site_above(const std::string& path);
// The environment in which that folder comes first.
PythonEnvironment environment_around(const std::string& site);

// The conda environment that the path lies in; empty if there is none.
std::string conda_prefix_above(const std::string& path);
// The programs that install packages there: "pip" or "uv", and "conda", "mamba" or "micromamba".
std::string wheel_installer(const std::string& prefix, const std::string& site);
std::string conda_installer(const std::string& prefix);

// Where the packages of this environment that compile kernels look for a CUDA toolkit.
Strings toolkit_folders(const std::string& prefix);

// The top-level names that the script imports, itself or through its own modules. Installed
// packages in `sites` are followed too, but only for what they import unconditionally, and not if
// they are among `ends`. Empty if the file is no script.
Strings imported_packages(const std::string& script, const Strings& sites, const Strings& ends);

}  // namespace flopcheck
