// Finds the machine-learning frameworks of a Python environment, from their files alone.
#pragma once

#include <string>
#include <vector>

#include "bench/facts/programs/dependencies.hpp"

namespace flopcheck {

struct Framework {
  Program program;
  Startup startup;
};

inline constexpr const char* framework_names = "TensorFlow, PyTorch, TensorRT, JAX or ONNX Runtime";

// Where two of the package folders hold a framework, the first counts, as it does for Python.
std::vector<Framework> find_frameworks(const Strings& package_folders);

}  // namespace flopcheck
