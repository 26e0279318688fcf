// Applies the rules, and puts each cause in the place of its symptoms.
#pragma once

#include "bench/results/run.hpp"

namespace flopcheck {

// The judgement has the findings from the measurements. A cause takes the worst severity
// among its symptoms, and a row that had a symptom's code gets the cause's. Findings with one of
// the ignored codes become notes.
void find_causes(const Run& run, const Strings& ignored_codes, Judgement& judgement);

// Makes it a note if it has one of these codes.
void ignore(Finding& finding, const Strings& codes);

// The ids of the devices whose speed so far speaks against `full_speed`.
Strings slow_devices(const Run& run);

}  // namespace flopcheck
