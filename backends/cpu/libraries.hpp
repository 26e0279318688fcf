#pragma once

#include <memory>

#include "backends/cpu/instruction_set.hpp"
#include "backends/cpu/thread_pool.hpp"
#include "backends/plugin_kit.hpp"

namespace flopcheck::cpu {

// Opens the routine's library and binds the call. The library gets as many threads as the pool has.
std::unique_ptr<FlopcheckStep> prepare_library_call(const FlopcheckRoutine& routine,
                                                    InstructionSet set, ThreadPool& pool);

}  // namespace flopcheck::cpu
