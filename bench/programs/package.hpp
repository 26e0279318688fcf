// How a program was installed. Users store these values with `doctor --save`, so a member keeps its
// name and its meaning.
#pragma once

#include <string>
#include <vector>

#include "bench/base/system.hpp"
#include "bench/base/text.hpp"

namespace flopcheck {

// What pip installs and removes as one.
struct Distribution {
  std::string name;  // In lower case, with hyphens.
  std::string version;
  bool intact = false;  // Its RECORD gives the sizes of its libraries, and they are those.
  Strings gone;         // The libraries in its RECORD, and the package's __init__.py, if missing.
};

// One Requires-Dist line.
struct Requirement {
  std::string name;
  Strings its_extras;
  std::string versions;  // ">=9,<10"
  std::string extra;     // That of the requiring distribution; empty if it always applies.
  std::string by;
};

// Two distributions that work only in matching versions.
struct Disagreement {
  std::string name, version;
  std::string other, other_version;
  std::string wanted;  // The other's version that the first is for.
};

struct Package {
  std::string prefix;  // The environment; empty outside one.
  std::string python;  // Empty for a program that is no Python package.
  std::string site;
  std::string installer;  // "pip", "uv", or conda's program, such as "micromamba".
  // Those that supply its folder. More than one have overwritten each other.
  std::vector<Distribution> owners;
  std::vector<Distribution> parts;           // Plugins and companions, which are replaced with it.
  std::vector<Distribution> damaged_wheels;  // NVIDIA's, that it requires.
  std::vector<Requirement> requirements;     // Of NVIDIA's wheels.
  std::vector<Disagreement> disagreements;
  bool loads_wheels = false;  // It finds those without help.
  std::string host;           // The path of the package that it cannot work without.
  std::string absent_file;    // Its own library for the host's GPU toolkit, if it has none.
  System system = System::gnu_linux;
  bool searches_path = true;  // On Windows, Python does not look on PATH for a module's DLLs.
};

inline bool is_from_conda(const Package& package) {
  return !package.installer.empty() && package.installer != "pip" && package.installer != "uv";
}

}  // namespace flopcheck
