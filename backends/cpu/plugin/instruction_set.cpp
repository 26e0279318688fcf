#include "backends/cpu/plugin/instruction_set.hpp"

#include <cstdlib>
#include <string>
#include <vector>

#include "backends/plugin_kit.hpp"

namespace flopcheck::cpu {
namespace {

// Widest first. The compiler's test also asks whether the kernel saves the wider registers.
std::vector<InstructionSet> instruction_sets() {
#ifdef __x86_64__
  const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
  const bool avx512 = avx2 && __builtin_cpu_supports("avx512f") &&
                      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
  return {{"avx512", 16, avx512, avx512 && __builtin_cpu_supports("avx512bf16")},
          {"avx2", 8, avx2},
          {"baseline", 4, true}};
#else
  return {{"baseline", 4, true}};
#endif
}

}  // namespace

InstructionSet choose_instruction_set() {
  const char* setting = std::getenv("FLOPCHECK_CPU_ISA");
  const std::string forced = setting == nullptr ? "" : setting;
  std::string choices;
  for (const InstructionSet& set : instruction_sets()) {
    if (!set.available) continue;
    if (forced.empty() || forced == set.name) return set;
    choices += (choices.empty() ? "" : ", ") + std::string(set.name);
  }
  throw kit::Failure(FLOPCHECK_BAD_SETTING,
                     "FLOPCHECK_CPU_ISA is '" + forced + "', but this CPU runs only: " + choices);
}

}  // namespace flopcheck::cpu
