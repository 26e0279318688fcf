// --expect: what the user knows that the machine should have.
#pragma once

#include <optional>
#include <string>

#include "bench/results/run.hpp"

namespace flopcheck {

struct Expectation {
  std::string text;
  size_t gpus = 0;  // For "gpu" and "gpu:N". Otherwise 0, and the text is a backend or a pattern.
};

// Throws a UsageError.
Expectation parse_expectation(const std::string& text);

// Nothing if it holds.
std::optional<Finding> judge_expectation(const Expectation& expectation, const Run& run);

}  // namespace flopcheck
