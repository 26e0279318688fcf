// The user's own command, started as a shell would start it. It gets our environment, open files
// and process group, and lives on if we are killed.
#pragma once

#include <memory>

#include "bench/base/text.hpp"

namespace flopcheck {

class UserCommand {
 public:
  // From now on the job gets the signals that are sent to us. Of the files that we inherited, we
  // keep open only standard error and `output`. Throws a UsageError if it cannot be started.
  explicit UserCommand(Strings words, const std::string& output = "");
  UserCommand(const UserCommand&) = delete;
  UserCommand& operator=(const UserCommand&) = delete;
  ~UserCommand();

  // The job's exit code once it has ended, with 128 + N for signal N.
  std::optional<int> exit_code();
  // If a signal has ended the job, the same signal ends this program.
  void end_by_its_signal() const;
  // Children of ours that are no part of the job.
  std::vector<int> helper_pids() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// Replaces this program by the command, with these variables set. On Windows it waits for the
// command and exits with its code. Throws a UsageError if it cannot.
[[noreturn]] void become_command(Strings words, const Properties& variables);

}  // namespace flopcheck
