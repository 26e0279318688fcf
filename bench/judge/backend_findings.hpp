#pragma once

#include <string>
#include <vector>

#include "bench/results/run.hpp"

namespace flopcheck {

// Why a backend has no device, in words.
std::string absence_evidence(const Backend& backend);

std::vector<Finding> judge_backends(const Run& run);

}  // namespace flopcheck
