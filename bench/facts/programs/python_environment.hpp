// A Python installation, a conda environment or a virtual one, from its files alone.
#pragma once

#include <optional>
#include <string>

#include "bench/base/text.hpp"

namespace flopcheck {

struct PythonEnvironment {
  std::string prefix;
  std::string interpreter;
  Strings sites;  // The folders of packages, in the order of Python's own search.
};

bool is_environment(const std::string& prefix);
PythonEnvironment environment_at(const std::string& prefix, std::string interpreter = "");

// That of an interpreter, of a Python script, of one of pyenv's shims, or of a project's folder.
std::optional<PythonEnvironment> environment_behind(const std::string& path);

// The folder of packages that the path lies in; empty if there is none.
std::string site_above(const std::string& path);
// The environment in which that folder comes first.
PythonEnvironment environment_around(const std::string& site);

// The conda environment that the path lies in; empty if there is none.
std::string conda_prefix_above(const std::string& path);
// The programs that install packages there: "pip" or "uv", and "conda" or one of its relatives.
std::string wheel_installer(const std::string& prefix, const std::string& site);
std::string conda_installer(const std::string& prefix);

}  // namespace flopcheck
