// A row's revision includes its schedule, and a driver or a CPU can make one build choose another.
// The loss of speed is then the machine's, so rows of one build's kernels are always comparable.
#pragma once

#include "bench/results/run.hpp"

namespace flopcheck {

// In a run's environment.
inline constexpr const char* kernel_set_key = "kernels";

// Empty in a file of release 0.1.0, whose rows all have one revision.
inline std::string kernel_set_of(const StoredRun& run) {
  const auto found = run.environment.find(kernel_set_key);
  return found == run.environment.end() ? "" : found->second;
}

// Gives the rows of a series that one set of kernels ran the revision of the first of them.
class SharedRevisions {
 public:
  const std::string& of(const StoredRun& run, const Result& result) {
    const std::string& own = result.preparation.kernel_rev;
    const std::string set = kernel_set_of(run);
    if (set.empty()) return own;
    return first_.try_emplace(set + " " + case_text(result.what), own).first->second;
  }

 private:
  Properties first_;
};

}  // namespace flopcheck
