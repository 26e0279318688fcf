#pragma once

#include "bench/component/rule.hpp"

namespace flopcheck {

// The rule for default-device-slow. `first` is the device that a program gets from this backend
// without choosing, and is null if that is none. `evidence` says so in words.
Diagnoses judge_default_device(const Run& run, const std::string& backend, const Device* first,
                               const std::string& evidence);

}  // namespace flopcheck
