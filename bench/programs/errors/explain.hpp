// `doctor --explain`: from an error message to its causes.
#pragma once

#include <string_view>

#include "bench/programs/errors/diagnosis.hpp"
#include "bench/results/run.hpp"

namespace flopcheck {

// The run has been judged.
Explanation explain_error(std::string_view text, const Facts& run,
                          const std::vector<Finding>& findings);

// For each key that a kind of finding lists, the title of the first error that has it.
Strings error_titles(std::string_view keys);

}  // namespace flopcheck
