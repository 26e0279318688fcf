// `doctor --explain`: from an error message to its causes.
#pragma once

#include "bench/component/known_error.hpp"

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
  std::string_view keys;  // As in KnownError.
};

struct Explanation {
  std::vector<FoundError> errors;     // In the order of their lines.
  std::vector<PossibleCause> causes;  // In the order of their state.
  std::string answer;                 // In one line.
  bool may_be_in_program = false;     // No cause was found, and --for could find one.
};

const std::vector<const KnownError*>& all_known_errors();

// Finds the known errors in a message, a traceback or a whole log, each at its first line.
std::vector<FoundError> recognise_errors(std::string_view text, const Machine& machine = {});

Explanation explain_error(std::string_view text, const Facts& facts,
                          const std::vector<Finding>& findings);

}  // namespace flopcheck
