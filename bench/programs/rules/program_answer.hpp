// Will it use a GPU?
#pragma once

#include "bench/programs/errors/diagnosis.hpp"
#include "bench/results/run.hpp"

namespace flopcheck {

// One for each of the run's programs. The run has been judged.
std::vector<ProgramAnswer> answers_of(const Facts& facts, const StoredRun& run);

// For the last line, about the programs that were asked about; empty if the run has no program.
std::string answer_sentence(const Facts& facts, const std::vector<ProgramAnswer>& answers);

// Of the entries that share a path, keeps the one whose backend fits this machine best.
void keep_best_backends(Facts& facts, const Measurements& measured);

}  // namespace flopcheck
