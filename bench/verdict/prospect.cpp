#include "bench/verdict/prospect.hpp"

#include "bench/verdict/rules/tables.hpp"

namespace flopcheck {

// The rules are asked again because a finding's severity also reflects what the user asked for and
// ignored, and the answer must not.
Prospect judge_prospect(const Program& program, const Run& run) {
  Prospect prospect{"yes"};
  const auto count = [&](std::string_view code, bool decisive) {
    add_once(prospect.reasons, std::string(code));
    if (prospect.answer != "no") prospect.answer = decisive ? "no" : "doubtful";
  };
  for (const Rules rules : {program_library_rules(), program_gpu_rules()}) {
    for (const FindingKind& kind : rules) {
      for (const Diagnosis& diagnosis : kind.check(run)) {
        if (diagnosis.subject != program.path) continue;
        count(kind.code, diagnosis.effect.value_or(kind.effect) == Effect::fail ||
                             kind.code == "program-cpu-only");
      }
    }
  }
  // It fails only the programs that open the name without a version, and try that one first.
  const Library* unversioned = found_library(program.libraries, "libcuda.so");
  if (unversioned != nullptr &&
      std::ranges::count(run.findings, "cuda-stub-library", &Finding::code) > 0) {
    count("cuda-stub-library", found_library(program.libraries, "libcuda.so.1") == nullptr);
  }
  return prospect;
}

}  // namespace flopcheck
