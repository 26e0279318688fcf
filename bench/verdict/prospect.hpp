#pragma once

#include "bench/model/diagnosis.hpp"
#include "bench/model/run.hpp"

namespace flopcheck {

// Will this program use a GPU? The run has been judged.
Prospect judge_prospect(const Program& program, const Run& run);

}  // namespace flopcheck
