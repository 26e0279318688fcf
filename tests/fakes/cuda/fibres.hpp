#pragma once

#include <functional>

namespace fake {

// Calls `thread` once for each thread of each block, with working barriers. Throws a Refusal with
// the code that a GPU would give for a bad address, a misaligned one or a barrier that some skip.
void run_grid(unsigned blocks, unsigned threads, const std::function<void()>& thread);

}  // namespace fake
