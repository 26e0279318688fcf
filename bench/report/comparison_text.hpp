// A comparison for a terminal, and for a page.
#pragma once

#include <string>

#include "bench/compare/runs/comparison.hpp"
#include "bench/report/layout.hpp"

namespace flopcheck {

// Without the findings and the verdict, which are the later run's.
std::string comparison_text(const Comparison& comparison, const Palette& palette);

// With the findings and the verdict.
std::string comparison_markdown(const Comparison& comparison, const StoredRun& after);

}  // namespace flopcheck
