// A helper process that tells which signals it has got, and so to whom they were sent. One that is
// sent to flopcheck alone reaches no witness.
#pragma once

#include "bench/os/linux/descriptor.hpp"

namespace flopcheck {

class Witness {
 public:
  // One in our process group gets the signals to that group. One outside it gets only those that go
  // to every process, as from systemd, and it keeps flopcheck and the job stopped together.
  enum class Place { in_group, outside };

  // All signals must be blocked, and there must be no other thread. The witness ends when we do.
  Witness(Place place, pid_t job, size_t command_words);

  // 0 if it could not be started, or has died.
  pid_t pid() const { return channel_ ? pid_ : 0; }
  // Readable when it has got a signal.
  int fd() const { return channel_.get(); }

  // The signals that it has got since the last call. With `ask`, also those that it has not yet
  // had the CPU time to tell us of.
  std::vector<int> take_signals(bool ask);
  // We are about to stop because the job has. The witness wakes us when the job continues.
  void announce_stop() const;

 private:
  pid_t pid_ = 0;
  Descriptor channel_;
};

}  // namespace flopcheck
