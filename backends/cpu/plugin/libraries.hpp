// The libraries that the CPU plugin can call. Each is opened at run time, so the few declarations
// that are used stand in our own files.
#pragma once

#include "backends/cpu/plugin/instruction_set.hpp"
#include "backends/cpu/plugin/operands.hpp"
#include "backends/cpu/plugin/step.hpp"

namespace flopcheck::cpu {

// Each function opens its library and binds the call, with as many threads as the pool has. If the
// library has no such routine, the step stays empty.
void bind_eigen(Step& step, const FlopcheckRoutine& routine, InstructionSet set, ThreadPool& pool);
void bind_assembly(Step& step, const FlopcheckRoutine& routine, InstructionSet set,
                   ThreadPool& pool);
void bind_openblas(Step& step, const FlopcheckRoutine& routine, int threads);
void bind_mkl(Step& step, const FlopcheckRoutine& routine, int threads);
void bind_onednn(Step& step, const FlopcheckRoutine& routine, InstructionSet set, int threads);

inline bool asks_for(const FlopcheckRoutine& routine, std::string_view operation,
                     std::string_view precision) {
  return routine.operation == operation && routine.precision == precision;
}

template <typename Real>
GemmOperands<Real> gemm_operands(const FlopcheckRoutine& routine) {
  const FlopcheckArgument* at = routine.arguments;
  return {at[0].value,
          at[1].value,
          at[2].value,
          pointer_of<Real>(at[3]),
          pointer_of<Real>(at[4]),
          pointer_of<Real>(at[5])};
}

inline LstmOperands lstm_operands(const FlopcheckRoutine& routine) {
  const FlopcheckArgument* at = routine.arguments;
  return {at[0].value,       at[1].value,       at[2].value,       pointer_of(at[3]),
          pointer_of(at[4]), pointer_of(at[5]), pointer_of(at[6]), pointer_of(at[7]),
          pointer_of(at[8]), pointer_of(at[9]), pointer_of(at[10])};
}

}  // namespace flopcheck::cpu
