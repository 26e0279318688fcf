#pragma once

#include <array>
#include <stdexcept>

#include "bench/base/names.hpp"

namespace flopcheck {

// How an attempt to use a driver ended. Several outcomes share one status in the CSV.
enum class Outcome {
  ok,
  wrong_result,
  no_work,
  crashed,
  timeout,
  error,
  printed,  // The driver wrote on standard output.
  too_slow,
  unsupported,
  out_of_memory,  // The case is larger than the device.
  absent,
  bad_setting,
  exhausted,  // The case would fit, and the memory was not free.
  limited,    // It failed through a limit of the user's, or was killed from outside.
};

struct OutcomeInfo {
  Outcome outcome;
  const char* name;
  std::string_view status;
  bool fault;
};

inline constexpr std::array<OutcomeInfo, 14> outcomes = {{
    {Outcome::ok, "ok", "ok", false},
    {Outcome::wrong_result, "wrong_result", "wrong_result", true},
    {Outcome::no_work, "no_work", "wrong_result", true},
    {Outcome::crashed, "crashed", "crashed", true},
    {Outcome::timeout, "timeout", "timeout", true},
    {Outcome::error, "error", "error", true},
    {Outcome::printed, "printed", "error", true},
    {Outcome::too_slow, "too_slow", "too_slow", false},
    {Outcome::unsupported, "unsupported", "unsupported", false},
    {Outcome::out_of_memory, "out_of_memory", "unsupported", false},
    {Outcome::absent, "absent", "unsupported", false},
    {Outcome::bad_setting, "bad_setting", "unsupported", false},
    {Outcome::exhausted, "exhausted", "unsupported", false},
    {Outcome::limited, "limited", "unsupported", false},
}};

constexpr const OutcomeInfo& info(Outcome outcome) {
  return outcomes.at(static_cast<size_t>(outcome));
}

constexpr bool is_fault(Outcome outcome) {
  return info(outcome).fault;
}

// The attempt shows nothing about the driver or the device, good or bad.
constexpr bool is_blocked(Outcome outcome) {
  return outcome == Outcome::exhausted || outcome == Outcome::limited;
}

constexpr auto names_of(Outcome /*any*/) {
  std::array<const char*, outcomes.size()> names{};
  for (const OutcomeInfo& entry : outcomes)
    names.at(static_cast<size_t>(entry.outcome)) = entry.name;
  return names;
}

inline Outcome outcome_named(std::string_view name) {
  return enum_named<Outcome>(name).value_or(Outcome::error);
}

// What an API or the system reported, for the rules to read in place of the failure's text.
struct FailureCode {
  std::string api;  // The backend whose API returned `code` from `call`; empty if none did.
  std::string call;
  int code = 0;
  int error_number = 0;  // errno
  int signal = 0;        // The one that ended the process.

  bool is(std::string_view of_api, int number) const { return api == of_api && code == number; }
};

// An attempt that did not end well, thrown in the worker and again in the parent.
class Failure : public std::runtime_error {
 public:
  Failure(Outcome outcome, const std::string& detail, FailureCode code = {})
      : runtime_error(detail), outcome_(outcome), code_(std::move(code)) {}
  Outcome outcome() const { return outcome_; }
  const FailureCode& code() const { return code_; }

 private:
  Outcome outcome_;
  FailureCode code_;
};

// How a driver check ended.
struct Attempt {
  bool tried = false;
  Outcome outcome = Outcome::ok;  // A crash or a timeout, with its detail.
  std::string detail;
  std::string load_error;
  int status = 0;  // What the library's first call returned.
  FailureCode failure;
};

}  // namespace flopcheck
