// Every finding that flopcheck can make. A code, once released, keeps its meaning.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "bench/results/run.hpp"

namespace flopcheck {

enum class Effect { note, warn, inconclusive, fail };

// What a rule found.
struct Diagnosis {
  std::string subject;
  std::string summary;
  std::string evidence;
  std::string fix;               // In place of the kind's, where this case has a more exact one.
  std::optional<Effect> effect;  // Likewise.
  bool likely = false;
  bool only_delays = false;  // A program still gets to use the GPU.
  // The subjects that it puts out of use, and those that it slows down. Their own findings to that
  // effect become its symptoms.
  Strings disables;
  Strings slows;
  // It has a harmless explanation, such as a shared card, and so speaks against no claim.
  bool excused = false;
};

using Diagnoses = std::vector<Diagnosis>;

struct FindingKind {
  std::string_view code;
  Effect effect;
  // The rule: a pure function. Null for a kind that the measurements themselves give.
  Diagnoses (*check)(const Run& run);
  std::string_view errors;  // The keys, in the tables in errors/, of the errors that it can cause.
  std::string_view meaning;
  std::string_view fix;
  std::optional<Claim> claim;
};

struct Topic {
  int order;  // Rules are applied in this order, so an earlier cause claims a symptom first.
  std::string_view title;
  std::span<const FindingKind> kinds;
  bool about_programs = false;  // Its rules judge the programs of --for and of the environment.
  std::optional<System> only_on;
};

inline bool applies_to(const Facts& run, const Topic& topic) {
  return topic.only_on.value_or(system_of(run.machine)) == system_of(run.machine);
}

// In their order.
std::span<const Topic> finding_topics();
Strings finding_codes();
// Null for a code of a later release.
const FindingKind* find_kind(std::string_view code);

// The kind gives the severity and the fix.
Finding make_finding(std::string_view code, std::string subject, std::string summary,
                     std::string evidence);
// Evidence against a claim is never a mere `warn`: that becomes inconclusive.
void set_effect(Finding& finding, Effect effect);

}  // namespace flopcheck
