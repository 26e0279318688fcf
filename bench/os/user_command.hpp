// The user's own command, started as a shell would start it. It keeps our standard streams and our
// process group, and lives on if we are killed.
#pragma once

#include <cstdint>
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
  intptr_t process_ = 0;  // Its id on Linux, and a handle on Windows.
  std::optional<int> exit_code_;
};

// Replaces this program by the command, with these variables set. On Windows it waits for the
// command and exits with its code. Throws a UsageError if it cannot.
[[noreturn]] void become_command(Strings words, const Properties& variables);

}  // namespace flopcheck
