// `watch` is the job's parent, so that it outlives the job and can report. Both stay in one process
// group, which pipelines and terminals need. A separate group would not help under systemd or
// Slurm, which signal every process. So the witnesses show which signals the job has missed.
#include "bench/os/linux/signal_relay.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <array>
#include <bit>
#include <csignal>
#include <filesystem>

#include "bench/base/errors.hpp"
#include "bench/base/text.hpp"
#include "bench/os/clock.hpp"

namespace flopcheck {
namespace {

// systemd and Slurm signal one process after another. Ours waits so long for the witnesses'.
constexpr double hold_s = 0.25;
// `timeout` signals its child and at once its group, and the kernel merges the two.
constexpr double merge_s = 0.02;
constexpr int step_ms = 50;

constexpr std::array ending_signals = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
constexpr std::array stopping_signals = {SIGTSTP, SIGTTIN, SIGTTOU};

int number_of(const signalfd_siginfo& about) {
  return static_cast<int>(about.ssi_signo);
}

// Our own children, limits and writes cause these.
bool is_about_us(const signalfd_siginfo& about) {
  const bool from_kernel = about.ssi_code > 0;
  return (from_kernel && contains(std::array{SIGCHLD, SIGXCPU}, number_of(about))) ||
         static_cast<pid_t>(about.ssi_pid) == getpid();
}

int all_signals_fd() {
  sigset_t all;
  sigfillset(&all);
  return signalfd(-1, &all, SFD_NONBLOCK | SFD_CLOEXEC);
}

// The other programs of a pipeline, such as a pager, share our group and need the terminal.
bool leads_group_alone() {
  std::error_code ignored;
  return getpgrp() == getpid() && !std::filesystem::is_fifo("/dev/stdout", ignored);
}

}  // namespace

void take_default_action(int signal) {
  // A core file of ours would replace the job's.
  if (!contains(stopping_signals, signal) && signal != SIGSTOP) prctl(PR_SET_DUMPABLE, 0);
  sigset_t one, former;
  sigemptyset(&one);
  sigaddset(&one, signal);
  std::signal(signal, SIG_DFL);
  raise(signal);
  pthread_sigmask(SIG_UNBLOCK, &one, &former);
  pthread_sigmask(SIG_SETMASK, &former, nullptr);
}

SignalRelay::SignalRelay(pid_t job, size_t command_words)
    : job_(job),
      in_group_(Witness::Place::in_group, job, command_words),
      outside_(Witness::Place::outside, job, command_words),
      signals_(all_signals_fd()),
      terminal_(open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC)),
      may_hand_over_terminal_(leads_group_alone()) {}

std::optional<int> SignalRelay::job_status() const {
  const int status = job_status_;
  return status < 0 ? std::nullopt : std::optional(status);
}

void SignalRelay::step() {
  std::array<pollfd, 3> fds = {
      {{signals_.get(), POLLIN, 0}, {in_group_.fd(), POLLIN, 0}, {outside_.fd(), POLLIN, 0}}};
  poll(fds.data(), fds.size(), step_ms);
  const double due_s = now_s() - hold_s;
  const auto is_due = [&](const auto& one) { return one.time_s < due_s; };
  for (const auto& [witness, shows] :
       {std::pair(&in_group_, &Arrival::to_group), {&outside_, &Arrival::to_all}}) {
    for (const int signal : witness->take_signals(std::ranges::any_of(held_, is_due)))
      sightings_.push_back({signal, now_s(), shows});
  }
  take_own_signals();
  match_sightings();
  std::erase_if(sightings_, is_due);
  hand_over_terminal();
  for (; !held_.empty() && is_due(held_.front()); held_.pop_front()) pass_on(held_.front());
  follow_job_state();
}

// A job may start a group of its own, as `timeout` does. Without us it would already have led the
// group that has the terminal.
void SignalRelay::hand_over_terminal() const {
  if (may_hand_over_terminal_ && !job_status() && getpgid(job_) == job_ &&
      tcgetpgrp(terminal_.get()) == getpgrp() && tcsetpgrp(terminal_.get(), job_) == 0)
    kill(-job_, SIGCONT);  // Reading the terminal may have stopped the job meanwhile.
}

void SignalRelay::take_own_signals() {
  for (signalfd_siginfo about{}; read(signals_.get(), &about, sizeof about) > 0;) {
    const int signal = number_of(about);
    const bool from_witness =
        about.ssi_pid != 0 && static_cast<pid_t>(about.ssi_pid) == outside_.pid();
    if (is_about_us(about) || from_witness) continue;
    // With the job gone, only its report is left to wait for.
    if (const auto status = job_status();
        status && now_s() > job_end_s_ + hold_s && contains(ending_signals, signal)) {
      if (WIFSIGNALED(*status)) take_default_action(WTERMSIG(*status));
      _exit(WEXITSTATUS(*status) == 0 ? exit_signal + signal : WEXITSTATUS(*status));
    }
    // As in the kernel, a stop and a continuation cancel each other.
    std::erase_if(held_, [&](const Arrival& one) {
      return signal == SIGCONT
                 ? contains(stopping_signals, number_of(one.about))
                 : contains(stopping_signals, signal) && number_of(one.about) == SIGCONT;
    });
    const bool merges =
        signal < SIGRTMIN && std::ranges::any_of(held_, [&](const Arrival& one) {
          return number_of(one.about) == signal && !one.to_group && one.time_s > now_s() - merge_s;
        });
    if (!merges) held_.push_back({about, now_s(), getpgid(job_) != getpgrp()});
  }
}

// A signal to every process reaches both witnesses, and either may be late to tell of it. So one
// that the other witness has seen is matched first, and then the newest.
void SignalRelay::match_sightings() {
  std::erase_if(sightings_, [&](const Sighting& seen) {
    const auto is_half_seen = [](const Arrival& one) { return one.to_group != one.to_all; };
    Arrival* match = nullptr;
    for (Arrival& one : held_) {
      if (number_of(one.about) != seen.signal || one.*seen.shows) continue;
      if (match == nullptr || is_half_seen(one) || !is_half_seen(*match)) match = &one;
    }
    if (match != nullptr) match->*seen.shows = true;
    return match != nullptr;
  });
}

void SignalRelay::pass_on(const Arrival& arrival) const {
  const signalfd_siginfo& about = arrival.about;
  const int signal = number_of(about);
  const auto sender = static_cast<pid_t>(about.ssi_pid);
  if (job_status() || arrival.to_all || (arrival.to_group && !arrival.job_had_left)) return;
  if (arrival.to_group && getpgrp() == getpid()) {  // Without us, this group would be the job's.
    kill(-job_, signal);
  } else if (arrival.to_group) {  // The job left our group, but our parent may mean it too.
    if (sender == getppid() && signal != SIGHUP) kill(job_, signal);
  } else if (sender == job_) {  // The job meant to signal its parent.
    if (getppid() > 0) kill(getppid(), signal);
  } else if (about.ssi_code == SI_QUEUE) {
    sigqueue(job_, signal, std::bit_cast<sigval>(about.ssi_ptr));
  } else {
    kill(job_, signal);
  }
}

void SignalRelay::follow_job_state() {
  const bool will_continue = std::ranges::any_of(
      held_, [](const Arrival& one) { return number_of(one.about) == SIGCONT; });
  int status = 0;
  if (job_status() || waitpid(job_, &status, WNOHANG | (will_continue ? 0 : WUNTRACED)) <= 0)
    return;
  if (!WIFSTOPPED(status)) {
    job_end_s_ = now_s();
    job_status_ = status;
    return;
  }
  // Only the witness could wake us if the job alone is continued.
  if (outside_.pid() == 0) return;
  outside_.announce_stop();
  take_default_action(WSTOPSIG(status));
}

}  // namespace flopcheck
