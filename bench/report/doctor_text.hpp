// What `doctor` prints. No line is wider than the page.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bench/model/diagnosis.hpp"
#include "bench/model/run.hpp"
#include "bench/report/layout.hpp"

namespace flopcheck {

// There is a prospect for each of the run's programs.
std::string doctor_text(const Run& run, const std::vector<Prospect>& prospects,
                        const std::optional<Explanation>& explanation, const Palette& palette);

}  // namespace flopcheck
