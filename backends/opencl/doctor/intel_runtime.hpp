#pragma once

#include <string>

namespace flopcheck {

// "24.35" for Intel's compute runtime in this file, which gives it only through a device; empty if
// the file does not show it.
std::string read_intel_runtime_version(const std::string& library);

}  // namespace flopcheck
