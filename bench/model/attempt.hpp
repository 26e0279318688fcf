#pragma once

#include <string>

#include "bench/model/outcome.hpp"

namespace flopcheck {

// How a driver check's attempt ended. It is not made unless `tried`.
struct Attempt {
  bool tried = false;
  Outcome outcome = Outcome::ok;  // A crash or a timeout, with its detail.
  std::string detail;
  std::string load_error;
  int status = 0;  // What the library's first call returned.
  FailureCode failure;
};

}  // namespace flopcheck
