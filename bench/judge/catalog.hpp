// Every finding that flopcheck can make.
#pragma once

#include "bench/component/rule.hpp"

namespace flopcheck {

inline bool applies_to(const Facts& facts, const Topic& topic) {
  return topic.only_on.value_or(system_of(facts.machine)) == system_of(facts.machine);
}

// In their order.
std::span<const Topic> finding_topics();
Strings finding_codes();
// Null for a code of a later release.
const FindingKind* find_kind(std::string_view code);

// The kind gives the severity and the fix.
Finding make_finding(std::string_view code, Subject subject, std::string summary,
                     std::string evidence);
// Evidence against a claim is never a mere `warn`: that becomes inconclusive.
void set_effect(Finding& finding, Effect effect);

Condition condition_of(std::string_view code);

}  // namespace flopcheck
