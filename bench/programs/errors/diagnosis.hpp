// What `doctor` concludes besides its findings.
#pragma once

#include <string>
#include <vector>

#include "bench/base/names.hpp"
#include "bench/base/text.hpp"

namespace flopcheck {

enum class CauseState { found, possible, ruled_out };

constexpr auto names_of(CauseState /*any*/) {
  return std::array{"found", "possible", "ruled_out"};
}

struct PossibleCause {
  std::string code;
  CauseState state = CauseState::possible;
  std::string meaning;
  std::string fix;
  bool about_programs = false;
};

// An error that was recognised in the text, with what it usually means.
struct FoundError {
  std::string title;
  size_t line_number = 0;  // From 1.
  std::string line;
  std::string cause, fix;
};

struct Explanation {
  std::vector<FoundError> errors;     // In the order of their lines.
  std::vector<PossibleCause> causes;  // In the order of their state.
  std::string answer;                 // In one line.
};

enum class Answer { yes, doubtful, no };

constexpr auto names_of(Answer /*any*/) {
  return std::array{"yes", "doubtful", "no"};
}

// Will one program use a GPU?
struct ProgramAnswer {
  Answer answer = Answer::yes;
  Strings reasons;  // The codes of the findings behind any answer but yes.
};

}  // namespace flopcheck
