// Will a program use a GPU?
#pragma once

#include "bench/results/run.hpp"

namespace flopcheck {

enum class Answer { yes, doubtful, no };

constexpr auto names_of(Answer /*any*/) {
  return std::array{"yes", "doubtful", "no"};
}

struct ProgramAnswer {
  Answer answer = Answer::yes;
  Strings reasons;               // The codes of the findings behind any answer but yes.
  bool needs_attention = false;  // The answer is not yes, and the program is meant for a GPU.
};

// One answer for each program.
std::vector<ProgramAnswer> answers_of(const Facts& facts, const StoredRun& run);

// For the last line, about the programs that were asked about; empty if the run has no program.
std::string answer_sentence(const Facts& facts, const std::vector<ProgramAnswer>& answers);

// Of the entries that share a path, keeps the one whose backend fits this machine best.
void keep_best_backends(Facts& facts, const Measurements& measured);

}  // namespace flopcheck
