#include "bench/os/process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <cmath>
#include <csignal>
#include <cstring>

#include "bench/base/errors.hpp"
#include "bench/base/text.hpp"
#include "bench/os/clock.hpp"
#include "bench/os/linux/descriptor.hpp"
#include "bench/os/signals.hpp"

namespace flopcheck {
namespace {

[[noreturn]] void cannot_start(const std::string& program) {
  const int error = errno;
  const std::string why = fmt::format("cannot start {}: {}", program, std::strerror(error));
  if (contains(std::array{EAGAIN, ENOMEM, EMFILE, ENFILE}, error))
    throw ProcessError(ProcessError::Kind::refused, why, error);
  throw UsageError(why);
}

struct Ends {
  Descriptor ours, theirs;
};

// The child's end lies above the numbers that it will be moved to.
Ends make_ends(const std::string& program, bool both_ways) {
  std::array<int, 2> fds{};
  if ((both_ways ? socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, fds.data())
                 : pipe2(fds.data(), O_CLOEXEC)) != 0) {
    cannot_start(program);
  }
  const Descriptor ours(fds[0]);
  const Descriptor theirs(fds[1]);
  Ends ends{Descriptor(fcntl(fds[0], F_DUPFD_CLOEXEC, channel_fd + 1)),
            Descriptor(fcntl(fds[1], F_DUPFD_CLOEXEC, channel_fd + 1))};
  if (!ends.ours || !ends.theirs) cannot_start(program);
  fcntl(ends.ours.get(), F_SETFL, O_NONBLOCK);
  return ends;
}

[[noreturn]] void become(const char* program, pid_t parent, int channel, int out, int err) {
  // A group of its own keeps the terminal's Ctrl-C away, and lets us kill what a driver started.
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(1);
  // `watch` blocks every signal.
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  // A crashing driver is a finding, not a reason to fill the disk with core files.
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
  dup2(out, STDOUT_FILENO);
  dup2(err, STDERR_FILENO);
  dup2(channel, channel_fd);
  // A child is always a new program, because CUDA does not work in a forked process.
  execl(program, program, nullptr);
  _exit(127);
}

// Reads what is waiting, a bounded amount of it. Closes the descriptor at the end of the stream.
void drain(Descriptor& from, std::string& into, size_t keep_bytes) {
  std::array<char, 16384> chunk{};
  for (int reads = 0; from && reads < 8; ++reads) {
    const ssize_t count = read(from.get(), chunk.data(), chunk.size());
    if (count < 0 && (errno == EAGAIN || errno == EINTR)) return;
    if (count <= 0) from = Descriptor();
    if (count > 0) into.append(chunk.data(), count);
    if (into.size() > keep_bytes) into.erase(0, into.size() - keep_bytes);
  }
}

// A compiled program may not fit in the socket's buffer. If the child has died, the wait says so.
void send_some(const Descriptor& to, std::string& unsent) {
  if (unsent.empty()) return;
  const ssize_t count = send(to.get(), unsent.data(), unsent.size(), MSG_NOSIGNAL);
  if (count >= 0 || errno != EAGAIN) unsent.erase(0, count < 0 ? unsent.size() : count);
}

// By the clock that the limit uses, which counts timer ticks. On a busy host, getrusage can differ
// from it by half. The child must not have been reaped.
bool has_reached_cpu_limit(pid_t child) {
  const auto clock = static_cast<clockid_t>(~static_cast<unsigned>(child) << 3U);
  timespec used{};
  rlimit limit{};
  return clock_gettime(clock, &used) == 0 && getrlimit(RLIMIT_CPU, &limit) == 0 &&
         static_cast<double>(used.tv_sec) + 1e-9 * static_cast<double>(used.tv_nsec) >=
             0.9 * static_cast<double>(limit.rlim_cur);
}

}  // namespace

struct Process::Handles {
  Descriptor channel, out, err;
  std::string unsent;
};

Process::Process(const std::string& program) {
  if (access(program.c_str(), X_OK) != 0) cannot_start(program);
  Ends channel = make_ends(program, true);
  Ends out = make_ends(program, false);
  Ends err = make_ends(program, false);
  const pid_t parent = getpid();
  pid_ = fork();
  if (pid_ < 0) cannot_start(program);
  if (pid_ == 0) {
    become(program.c_str(), parent, channel.theirs.get(), out.theirs.get(), err.theirs.get());
  }
  setpgid(pid_, pid_);
  handles_ = std::make_unique<Handles>(
      Handles{std::move(channel.ours), std::move(out.ours), std::move(err.ours)});
}

Process::~Process() {
  if (!alive()) return;
  resume();
  shutdown(handles_->channel.get(), SHUT_WR);
  const double deadline_s = now_s() + exit_grace_s;
  while (caught_signal() == 0 && now_s() < deadline_s && pump(poll_step_s)) {
  }
  stop();
}

void Process::tell(const std::string& line) {
  handles_->unsent = line;
  send_some(handles_->channel, handles_->unsent);
}

void Process::pause() const {
  if (alive()) kill(pid_, SIGSTOP);
}

void Process::resume() const {
  if (alive()) kill(pid_, SIGCONT);
}

bool Process::pump(double wait_s) {
  auto& [channel, out, err, unsent] = *handles_;
  const short wanted = unsent.empty() ? POLLIN : POLLIN | POLLOUT;
  std::array<pollfd, 3> fds = {
      {{channel.get(), wanted, 0}, {out.get(), POLLIN, 0}, {err.get(), POLLIN, 0}}};
  poll(fds.data(), fds.size(), static_cast<int>(std::ceil(wait_s * 1000)));
  send_some(channel, unsent);
  const bool exited = has_exited();
  // The answer first: whatever was printed before it is then already in the pipes.
  drain(channel, received_, max_answer_bytes);
  drain(out, output_.out, max_output_bytes);
  drain(err, output_.err, max_output_bytes);
  return channel && !exited;
}

// Leaves the child unreaped, so that its group's number cannot be reused before we kill the group.
bool Process::has_exited() const {
  siginfo_t state{};
  return waitid(P_PID, pid_, &state, WEXITED | WNOHANG | WNOWAIT) != 0 || state.si_pid != 0;
}

// Our own SIGKILL must not pass for someone else's, so a dying child gets time to end by itself.
ProcessError Process::crash_error() {
  constexpr auto crashed = ProcessError::Kind::crashed;
  const double deadline_s = now_s() + exit_grace_s;
  while (!has_exited() && caught_signal() == 0 && now_s() < deadline_s) poll(nullptr, 0, 1);
  const bool by_itself = has_exited();
  const bool at_limit = has_reached_cpu_limit(pid_);
  const int status = stop();
  if (!by_itself) return {crashed, "closed its channel"};
  if (!WIFSIGNALED(status))
    return {crashed, fmt::format("exited with status {}", WEXITSTATUS(status))};
  const int signal = WTERMSIG(status);
  // At a hard limit the kernel sends SIGKILL, and no SIGXCPU first.
  const int cause = signal == SIGKILL && at_limit ? SIGXCPU : signal;
  return {crashed, fmt::format("died of signal {} ({})", signal, strsignal(cause)), cause};
}

// A child that is already on its way out keeps the status it had.
int Process::stop() {
  kill(-pid_, SIGKILL);
  kill(pid_, SIGKILL);
  int status = SIGKILL;
  // After a signal we must exit within a second, however many cards have memory to free.
  const double deadline_s = now_s() + (caught_signal() == 0 ? exit_grace_s : poll_step_s);
  while (waitpid(pid_, &status, WNOHANG) == 0 && now_s() < deadline_s) poll(nullptr, 0, 1);
  pid_ = 0;
  return status;
}

}  // namespace flopcheck
