// Ctrl-C and its relatives, as an exception thrown where the program waits.
#pragma once

namespace flopcheck {

struct Interrupted {
  int signal;
};

// From now on SIGINT, SIGTERM and SIGHUP are remembered instead of ending the program, and a closed
// pipe or a file size limit makes a write fail.
void catch_signals();
// Undoes what of that would outlast an exec.
void release_signals();

// The first signal caught, or 0.
int caught_signal();

}  // namespace flopcheck
