// The error messages that `doctor --explain` knows. Each file beside this one has one table.
#pragma once

#include <span>
#include <string_view>

namespace flopcheck {

// Of two errors that one line fits, the more exact one counts.
enum class Exactness {
  vague,    // A word that a user might type. It counts only in a short text that has no other.
  general,  // Many different causes end in it.
  exact,
};

struct KnownError {
  std::string_view key;  // By which a kind of finding names it. Errors may share one.
  std::string_view title;
  // Separated by "|". Only their letters and digits count, and "&" stands for any text on one line.
  std::string_view phrases;
  std::string_view cause, fix;
  std::string_view numbers;  // With those that older CUDA runtimes used for it.
  Exactness exactness = Exactness::exact;
};

inline constexpr std::string_view memory_cause =
    "The GPU has too little free memory: the work is too large, or another process holds the "
    "memory.";
inline constexpr std::string_view memory_fix =
    "use a smaller batch size, model or context, or put fewer layers on the GPU; stop any other "
    "process on it";

std::span<const KnownError> cuda_errors();
std::span<const KnownError> system_errors();
std::span<const KnownError> other_api_errors();
std::span<const KnownError> package_errors();
std::span<const KnownError> windows_errors();

}  // namespace flopcheck
