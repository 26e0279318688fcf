// The error messages that `doctor --explain` knows.
#pragma once

#include "bench/component/rule.hpp"

namespace flopcheck {

// Of two errors that one line fits, the more exact one counts.
enum class Exactness {
  vague,    // A word that a user might type. It counts only in a short text that has no other.
  general,  // Many different causes end in it.
  exact,
};

struct KnownError {
  std::string_view keys;  // By which kinds of finding name it. Errors may share one.
  std::string_view title;
  // Separated by "|". Only their letters and digits count, and "&" stands for any text on one line.
  std::string_view phrases;
  std::string_view cause;
  Fix fix;
  std::string_view numbers;  // Its codes, and those of older releases.
  Exactness exactness = Exactness::exact;
};

inline constexpr std::string_view memory_cause =
    "The GPU has too little free memory: the work is too large, or another process holds the "
    "memory.";
inline constexpr const char* memory_fix =
    "use a smaller batch size, model or context, or put fewer layers on the GPU; stop any other "
    "process on it";

}  // namespace flopcheck
