#include "backends/cpu/plugin/libraries.hpp"

#include <string>

namespace flopcheck::cpu {

LstmOperands lstm_operands(const FlopcheckRoutine& routine) {
  const FlopcheckArgument* at = routine.arguments;
  return {at[0].value,       at[1].value,       at[2].value,       pointer_of(at[3]),
          pointer_of(at[4]), pointer_of(at[5]), pointer_of(at[6]), pointer_of(at[7]),
          pointer_of(at[8]), pointer_of(at[9]), pointer_of(at[10])};
}

std::unique_ptr<FlopcheckStep> prepare_library_call(const FlopcheckRoutine& routine,
                                                    InstructionSet set, ThreadPool& pool) {
  auto step = std::make_unique<Step>();
  const std::string library = routine.library;
  const auto threads = static_cast<int>(pool.size());
  if (library == "eigen") bind_eigen(*step, routine, set, pool);
  if (library == "openblas") bind_openblas(*step, routine, threads);
  if (library == "mkl") bind_mkl(*step, routine, threads);
  if (library == "onednn" || library == "onednn-matmul") bind_onednn(*step, routine, threads);
  if (library == "assembly") bind_assembly(*step, routine, set, pool);
  if (!step->run) throw kit::no_such_routine(routine);
  return step;
}

}  // namespace flopcheck::cpu
