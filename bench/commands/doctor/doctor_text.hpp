// What `doctor` prints.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bench/programs/errors/diagnosis.hpp"
#include "bench/report/layout.hpp"
#include "bench/results/run.hpp"

namespace flopcheck {

// There is an answer for each of the run's programs. Unless it is `verbose`, the inventory appears
// only where it bears on a finding.
std::string doctor_text(const Facts& facts, const StoredRun& run,
                        const std::vector<ProgramAnswer>& answers,
                        const std::optional<Explanation>& explanation, bool verbose,
                        const Palette& palette);

std::string doctor_json(const Facts& facts, const StoredRun& run,
                        const std::vector<ProgramAnswer>& answers,
                        const std::optional<Explanation>& explanation);

}  // namespace flopcheck
