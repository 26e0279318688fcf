// What `try` adds to a comparison: which libraries each side really loaded.
#pragma once

#include "bench/compare/runs/compare.hpp"

namespace flopcheck {

Comparison compare_sides(const StoredRun& as_is, const StoredRun& candidate,
                         const Properties& variables, const ComparePolicy& policy);

}  // namespace flopcheck
