#pragma once

#include <cstdint>
#include <string_view>

namespace flopcheck::cpu {

struct InstructionSet {
  std::string_view name;
  uint32_t vector_width;
  bool available;
  bool has_bf16 = false;
};

inline constexpr const char* lacks_bf16 =
    "16-bit products need the instruction set AVX-512 BF16, which this CPU lacks or is kept from "
    "using";

// The widest set that this CPU has, or the one that FLOPCHECK_CPU_ISA names. Throws a bad-setting
// Failure for a name that is unknown or that this CPU cannot run.
InstructionSet choose_instruction_set();

}  // namespace flopcheck::cpu
