#pragma once

#include "bench/machine/queries.hpp"
#include "bench/programs/program.hpp"

namespace flopcheck {

// A rule about one program, as a rule about a run.
template <Diagnoses (*check)(const Program&, const Run&)>
Diagnoses for_programs(const Run& run) {
  Diagnoses found;
  for (const Program& program : programs_of(run)) {
    // What is amiss with a package whose host has no GPU support follows from that.
    const Program* host = host_of(program, programs_of(run));
    if (host != nullptr && host->cpu_only && host != &program) continue;
    for (Diagnosis& diagnosis : check(program, run)) {
      diagnosis.subject = subject_of(program);
      found.push_back(diagnosis);
    }
  }
  return found;
}

// Those of its own files, and of the wheels that it needs, that are listed and gone.
inline bool is_gone(const Program& program, std::string_view name) {
  const Package& package = program.package;
  return std::ranges::any_of(std::array{&package.owners, &package.parts, &package.damaged_wheels},
                             [&](const auto* group) {
                               return std::ranges::any_of(*group, [&](const Distribution& one) {
                                 return std::ranges::count(one.gone, name, file_name) > 0;
                               });
                             });
}

}  // namespace flopcheck
