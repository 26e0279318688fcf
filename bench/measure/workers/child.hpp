// One of flopcheck's own programs as a child process.
#pragma once

#include "bench/model/outcome.hpp"
#include "bench/os/process.hpp"
#include "bench/os/variables.hpp"

namespace flopcheck {

// Throws a Failure where a Process throws a ProcessError.
class Child : public Process {
 public:
  // The child inherits the variables, which need to live only until it has started.
  explicit Child(const char* program, const ScopedVariables& variables = ScopedVariables({}));
  std::string answer(double timeout_s);
};

}  // namespace flopcheck
