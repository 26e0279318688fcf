#pragma once

#include <memory>

#include "backends/cpu/plugin/instruction_set.hpp"
#include "backends/plugin_kit.hpp"

namespace flopcheck::cpu {

std::unique_ptr<FlopcheckSession> open_session(InstructionSet set, unsigned threads);

}  // namespace flopcheck::cpu
