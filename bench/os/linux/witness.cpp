#include "bench/os/linux/witness.hpp"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <csignal>

#include "bench/os/linux/stat_file.hpp"

namespace flopcheck {
namespace {

// Each message is one byte. The witness sends signal numbers, and repeats a question after them.
constexpr char question = 0;
constexpr char stop_notice = 1;
// How soon a SIGSTOP, which no process can catch, is noticed.
constexpr int stop_check_ms = 200;
constexpr int max_answer_ms = 2000;

void send_byte(int channel, char byte) {
  send(channel, &byte, 1, MSG_NOSIGNAL);
}

bool is_stopped(pid_t pid) {
  return StatFile("/proc/" + std::to_string(pid))[StatFile::state] == "T";
}

// `pkill flopcheck` must miss the witness as it misses the job, and `pkill -f train.py` must hit
// both. So only the job's words stay in its command line.
void take_own_name(size_t command_words) {
  constexpr std::string_view name = "signal-witness";
  prctl(PR_SET_NAME, name.data());
  const std::string words = read_file("/proc/self/cmdline", 4 << 20).value_or("");
  size_t end = words.size() - 1;
  for (size_t word = 0; word < command_words && end != std::string::npos; ++word)
    end = words.rfind('\0', end - 1);
  if (end == std::string::npos || !words.starts_with(program_invocation_name)) return;
  std::fill_n(program_invocation_name, end, ' ');
  name.copy(program_invocation_name, end);
}

// flopcheck and the job are stopped together, or not at all. Returns whether they are stopped.
bool keep_in_step(pid_t watcher, pid_t job, bool were_stopped) {
  if (!is_stopped(watcher)) return false;
  if (is_stopped(job)) return true;
  if (were_stopped) {
    kill(watcher, SIGCONT);
    return false;
  }
  kill(job, SIGSTOP);
  if (is_stopped(watcher)) return true;
  kill(job, SIGCONT);  // Both were just being continued.
  return false;
}

[[noreturn]] void run_witness(int channel, bool outside, pid_t watcher, pid_t job,
                              size_t command_words) {
  for (const int fd : open_descriptors()) {
    if (fd != channel) close(fd);
  }
  take_own_name(command_words);
  sigset_t all;
  sigfillset(&all);
  const int signals = signalfd(-1, &all, SFD_NONBLOCK);
  for (bool stopped = false; signals >= 0;) {
    std::array<pollfd, 2> fds = {{{channel, POLLIN, 0}, {signals, POLLIN, 0}}};
    if (poll(fds.data(), fds.size(), outside ? stop_check_ms : -1) == 0)
      stopped = keep_in_step(watcher, job, stopped);
    char message = question;
    const ssize_t count = recv(channel, &message, 1, MSG_DONTWAIT);
    if (count == 0 || (count < 0 && errno != EAGAIN)) break;
    for (signalfd_siginfo got{}; read(signals, &got, sizeof got) > 0;) {
      if (static_cast<pid_t>(got.ssi_pid) != watcher)
        send_byte(channel, static_cast<char>(got.ssi_signo));
    }
    if (count > 0 && message == question) send_byte(channel, question);
    stopped = stopped || message == stop_notice;
  }
  _exit(0);
}

}  // namespace

Witness::Witness(Place place, pid_t job, size_t command_words) {
  std::array<int, 2> fds{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, fds.data()) != 0) return;
  Descriptor ours(fds[0]);
  const Descriptor theirs(fds[1]);
  const pid_t watcher = getpid();
  pid_ = fork();
  if (pid_ == 0) {
    ours = Descriptor();
    run_witness(theirs.get(), place == Place::outside, watcher, job, command_words);
  }
  if (pid_ < 0) return;
  if (place == Place::outside) setpgid(pid_, pid_);
  channel_ = std::move(ours);
}

std::vector<int> Witness::take_signals(bool ask) {
  std::vector<int> signals;
  if (ask && channel_) {
    kill(pid_, SIGCONT);  // A SIGSTOP to the group has stopped it too.
    send_byte(channel_.get(), question);
  }
  for (pollfd ready{channel_.get(), POLLIN, 0};
       channel_ && poll(&ready, 1, ask ? max_answer_ms : 0) > 0;) {
    char byte = question;
    if (read(channel_.get(), &byte, 1) <= 0) channel_ = Descriptor();
    if (byte != question) signals.push_back(byte);
    ask = ask && byte != question;
  }
  return signals;
}

void Witness::announce_stop() const {
  send_byte(channel_.get(), stop_notice);
}

}  // namespace flopcheck
