// The host's side of kernels/common/checks.cl: its launches, and what they found.
#pragma once

#include "bench/children/worker/plugin.hpp"

namespace flopcheck {

class Tally {
 public:
  static constexpr int slots = 32;

  struct ThreadFind {
    uint32_t wrong_words, last_place, last_bits;
  };
  struct Found {
    std::vector<int> slots;           // The slots whose launch found wrong words.
    std::vector<ThreadFind> threads;  // The threads that found wrong words.
  };

  explicit Tally(const OpenDevice& device);

  FlopcheckArgument argument() const { return {buffer_.get(), 0}; }
  // `more` are the arguments that follow `count` and `part`.
  Held<FlopcheckStep> prepare(const std::string& kernel, int64_t words,
                              const std::vector<FlopcheckArgument>& more);
  // Reads and clears it. Throws a Failure unless a launch ran for each of the first `used` slots.
  Found collect(int used) const;

 private:
  void clear(size_t words) const;

  const OpenDevice& device_;
  std::vector<const Schedule*> schedules_;  // The device has not refused these.
  int64_t most_groups_;
  size_t words_;
  Held<FlopcheckBuffer> buffer_;
};

}  // namespace flopcheck
