// What `doctor` concludes for its output (problems.cpp), and prints (output.cpp).
#pragma once

#include "bench/programs/errors/explain.hpp"
#include "bench/programs/rules/program_answer.hpp"
#include "bench/report/layout.hpp"

namespace flopcheck {

// The names of all that a `warn` or a `fail` is about. A device or a driver also counts for its
// backend and its card.
Strings subjects_with_problems(const Facts& facts, const StoredRun& run);

// `answers` has one entry for each program. Without `verbose`, the machine's parts are listed only
// if a finding is about them.
std::string doctor_text(const Facts& facts, const StoredRun& run,
                        const std::vector<ProgramAnswer>& answers,
                        const std::optional<Explanation>& explanation, bool verbose,
                        const Palette& palette);

std::string doctor_json(const Facts& facts, const StoredRun& run,
                        const std::vector<ProgramAnswer>& answers,
                        const std::optional<Explanation>& explanation);

}  // namespace flopcheck
