// Makes flopcheck stand in for the user's job: each signal reaches the job once, whether it was
// sent to flopcheck alone or to both, and flopcheck stops and goes on when the job does.
#pragma once

#include <sys/signalfd.h>

#include <atomic>
#include <deque>
#include <optional>

#include "bench/os/linux/witness.hpp"

namespace flopcheck {

class SignalRelay {
 public:
  // All signals must be blocked, and there must be no other thread.
  SignalRelay(pid_t job, size_t command_words);

  bool is_ready() const { return signals_ && in_group_.pid() != 0 && outside_.pid() != 0; }
  std::vector<int> witness_pids() const { return {in_group_.pid(), outside_.pid()}; }
  // Waits for a moment, and deals with what has happened. Call it from one thread only.
  void step();
  // As waitpid gave it, once the job has ended. Any thread may ask.
  std::optional<int> job_status() const;

 private:
  // A signal of ours, which the job may or may not have got too.
  struct Arrival {
    signalfd_siginfo about;
    double time_s;
    bool job_had_left;  // Our process group.
    bool to_group = false, to_all = false;
  };
  // A witness's signal, which none of ours has matched yet.
  struct Sighting {
    int signal;
    double time_s;
    bool Arrival::*shows;
  };

  void hand_over_terminal() const;
  void take_own_signals();
  void match_sightings();
  void pass_on(const Arrival& arrival) const;
  void follow_job_state();

  pid_t job_;
  Witness in_group_, outside_;
  Descriptor signals_, terminal_;
  bool may_hand_over_terminal_;
  std::deque<Arrival> held_;
  std::deque<Sighting> sightings_;
  std::atomic<int> job_status_ = -1;
  double job_end_s_ = 0;
};

// Does to this process what the signal does by default.
void take_default_action(int signal);

}  // namespace flopcheck
