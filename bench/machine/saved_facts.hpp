// The file of `doctor --save`.
#pragma once

#include "bench/base/privacy.hpp"
#include "bench/results/run.hpp"

namespace flopcheck {

// What is needed to judge a run again elsewhere, with every text cleaned.
std::string saved_facts_text(const Observations& seen, const Cleaner& clean);

// Throws a UsageError.
Observations parse_saved_facts(std::string_view text);

}  // namespace flopcheck
