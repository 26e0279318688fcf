// What the doctor prints about programs and about an explained error.
#pragma once

#include "bench/programs/errors/explain.hpp"
#include "bench/programs/rules/program_answer.hpp"
#include "bench/report/json_parts.hpp"
#include "bench/report/layout.hpp"

namespace flopcheck {

// There is an answer for each program.
std::string programs_text(const Facts& facts, const std::vector<ProgramAnswer>& answers,
                          bool verbose, const Palette& palette);
Json programs_json(const Facts& facts, const std::vector<ProgramAnswer>& answers);

std::string explanation_text(const Explanation& explanation, const Palette& palette);
Json explanation_json(const Explanation& explanation);

}  // namespace flopcheck
