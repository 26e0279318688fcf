// Ctrl-C and its relatives, as an exception thrown where the program waits.
#pragma once

namespace flopcheck {

struct Interrupted {
  int signal;
};

// From now on SIGINT, SIGTERM and SIGHUP end the program with 128 plus their number, and a closed
// pipe or a file size limit makes a write fail.
void catch_signals();
// From now on they are only remembered, because there are results to keep or a file to finish.
void defer_signals();
// Makes them as they were when we started, for a program that is to take our place.
void release_signals();

// The first signal caught, or 0.
int caught_signal();

}  // namespace flopcheck
