#pragma once

#include "bench/component/component.hpp"
#include "bench/programs/program.hpp"

namespace flopcheck {

// Turns a rule about one program into a rule about all programs of a run.
template <Diagnoses (*check)(const Program&, const Run&)>
Diagnoses for_programs(const Run& run) {
  Diagnoses found;
  for (const Program& program : programs_of(run)) {
    // If the host is a CPU-only build, that is the cause of whatever is wrong with this package.
    const Program* host = host_of(program, programs_of(run));
    if (host != nullptr && host->cpu_only && host != &program) continue;
    for (Diagnosis& diagnosis : check(program, run)) {
      diagnosis.subject = subject_of(program);
      found.push_back(diagnosis);
    }
  }
  return found;
}

// The package's own distributions, and the damaged wheels that it requires.
inline std::vector<Distribution> needed_distributions(const Package& package) {
  std::vector<Distribution> all = own_distributions(package);
  append(all, package.damaged_wheels);
  return all;
}

}  // namespace flopcheck
