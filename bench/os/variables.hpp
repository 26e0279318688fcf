// Environment variables that hold for a while.
#pragma once

#include "bench/base/text.hpp"

namespace flopcheck {

Properties all_variables();

// For as long as it lives, this process has these variables and lacks those others, and so does
// each child that it starts.
class ScopedVariables {
 public:
  explicit ScopedVariables(const Properties& variables, const Strings& unset = {});
  ScopedVariables(const ScopedVariables&) = delete;
  ScopedVariables& operator=(const ScopedVariables&) = delete;
  ~ScopedVariables();

 private:
  std::map<std::string, std::optional<std::string>> former_;
};

}  // namespace flopcheck
