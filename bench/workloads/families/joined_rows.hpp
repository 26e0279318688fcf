// Padding and joining the rows of 16-bit inputs. A user's program would pay for that on each call,
// so it is a launch, and is timed.
#pragma once

#include "bench/workloads/plan.hpp"
#include "bench/workloads/schedule.hpp"

namespace flopcheck {

struct RowsOf {
  Argument buffer;
  int64_t depth;
};

// Gives a buffer whose rows are `depth` long, which is even: a row of `first`, one of `second`, and
// zeros. That is `first` itself if it needs no change.
inline Argument joined_rows(Plan& plan, int64_t rows, int64_t depth, RowsOf first,
                            std::optional<RowsOf> second = {}) {
  constexpr int64_t words_for_group = 1024;
  if (first.depth == depth) return first.buffer;
  const int64_t words = depth / 2;
  const Argument joined = plan.add(Role::scratch, rows * words);
  plan.launches.push_back(
      {"join_rows",
       {scalar(first.depth), scalar(second ? second->depth : 0), scalar(words),
        scalar(words_for_group), first.buffer, second.value_or(first).buffer, joined},
       rows * divide_up(words, words_for_group)});
  return joined;
}

}  // namespace flopcheck
