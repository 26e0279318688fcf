// What the machine says about OpenCL.
// Users store these values with `doctor --save`, so a stored name keeps its meaning.
#pragma once

#include <deque>

#include "backends/opencl/registrations/loader.hpp"
#include "bench/results/run.hpp"

namespace flopcheck {

inline const Subject opencl_subject(Subject::backend, "opencl");

struct Platform {
  std::string name;
  std::string version;
  Strings devices;
  Strings device_versions;
};

// A listing of OpenCL's platforms, in the loader's order.
struct Listing : Attempt {
  std::string driver;  // The key of the only driver registered for it; empty for all of them.
  std::string beside;  // The library that was loaded first.
  std::vector<Platform> platforms;
};

struct OpenClFacts {
  IcdLoader loader;
  std::vector<Icd> icds;         // Those that flopcheck tests: what any loader would load.
  std::vector<Icd> system_icds;  // Those in the system's folder, whatever the variables say.
  Strings opencl_sdks;
  std::deque<Listing> listings;  // First that of an ordinary C++ program, then any experiments.
  std::string intel_runtime_version;  // Read only if it offers no device.
};

inline const OpenClFacts& opencl_facts(const Facts& facts) {
  return part_of<OpenClFacts>(facts);
}

}  // namespace flopcheck
