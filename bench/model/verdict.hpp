// The answer that a command ends with.
#pragma once

#include "bench/base/errors.hpp"
#include "bench/base/text.hpp"
#include "bench/model/claims.hpp"

namespace flopcheck {

struct NotTested {
  std::string what;    // "cuda, opencl:1", or "3 cases"
  std::string reason;  // "no device"; it may be empty.
  // For the last line: `what` without the idle drivers of a backend that has a device.
  std::string notable = what;
};

struct Verdict {
  int exit_code = exit_healthy;
  Strings codes;        // Of the findings that keep it from being healthy.
  std::string summary;  // The answer in words.
  std::vector<NotTested> not_tested;
  std::string advice;  // Whether to go ahead after a comparison, or the answer to --for.
  std::string tally;   // After a healthy one: "12 same, 1 faster".
  std::vector<Claim> untested_claims;  // Of any card that was measured.
};

inline std::string verdict_word(const Verdict& verdict) {
  return verdict.exit_code == exit_healthy  ? "healthy"
         : verdict.exit_code == exit_fault  ? "fault"
         : verdict.exit_code >= exit_signal ? "interrupted"
                                            : "inconclusive";
}

// For programs: the codes, if there are any.
inline std::string verdict_reason(const Verdict& verdict) {
  if (!verdict.codes.empty()) return join(verdict.codes, ", ");
  return verdict.tally.empty() ? verdict.summary : verdict.summary + " (" + verdict.tally + ")";
}

// "cuda (no device)"
inline Strings not_tested_texts(const Verdict& verdict,
                                std::string NotTested::*names = &NotTested::what) {
  Strings texts;
  for (const NotTested& item : verdict.not_tested) {
    if (!(item.*names).empty())
      texts.push_back(item.*names + (item.reason.empty() ? "" : " (" + item.reason + ")"));
  }
  return texts;
}

}  // namespace flopcheck
