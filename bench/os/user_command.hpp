// The user's own command, started as a shell would start it. It keeps our standard streams and our
// process group, and lives on if we are killed.
#pragma once

#include <optional>

#include "bench/base/text.hpp"

namespace flopcheck {

class UserCommand {
 public:
  // From now on, a signal that another process sends to us goes to the job instead. Throws a
  // UsageError if it cannot be started.
  explicit UserCommand(Strings words);

  // Its exit code once it has ended, with 128 + N for signal N.
  std::optional<int> exit_code();

 private:
  int pid_ = 0;
  std::optional<int> exit_code_;
};

}  // namespace flopcheck
