#pragma once

#include <string>
#include <vector>

#include "bench/results/run.hpp"

namespace flopcheck {

// The plugin is not there or of no use: our limit, never the machine's fault.
bool lacks_plugin(const Backend& backend);

// Why a backend has no device, in words.
std::string absence_evidence(const Backend& backend);

std::vector<Finding> judge_backends(const Run& run);

}  // namespace flopcheck
