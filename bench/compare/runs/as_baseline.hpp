// The run before an upgrade cannot be repeated after it, so its worth is judged when it is saved.
#pragma once

#include "bench/results/run.hpp"

namespace flopcheck {

// A judged run with its smallest losses, and with a warning if it was disturbed.
[[nodiscard]] StoredRun judge_as_baseline(StoredRun run, const Strings& ignored_codes);

}  // namespace flopcheck
