#pragma once

#include "bench/verdict/evidence.hpp"

namespace flopcheck {

// A rule about one program, as a rule about a run.
template <Diagnoses (*check)(const Program&, const Run&)>
Diagnoses for_programs(const Run& run) {
  Diagnoses found;
  for (const Program& program : run.programs) {
    for (Diagnosis& diagnosis : check(program, run)) {
      diagnosis.subject = program.path;
      found.push_back(diagnosis);
    }
  }
  return found;
}

}  // namespace flopcheck
