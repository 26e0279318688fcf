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
#include "bench/os/signals.hpp"

namespace flopcheck {
namespace {

constexpr size_t max_output_bytes = 4096;
constexpr size_t max_quote_bytes = 300;
constexpr size_t max_answer_bytes = 4 << 20;

// How often a wait looks up, for a signal or for a child that died with its channel still open.
constexpr double poll_step_s = 0.05;
// Time for a driver to let go of its device, and for a killed process to vanish. One that is stuck
// inside the kernel never does, and is left behind.
constexpr double exit_grace_s = 2;

[[noreturn]] void cannot_start(const std::string& program) {
  const int error = errno;
  const std::string why = fmt::format("cannot start {}: {}", program, std::strerror(error));
  if (contains(std::array{EAGAIN, ENOMEM, EMFILE, ENFILE}, error))
    throw ProcessError(ProcessError::Kind::refused, why);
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
  // A crashing driver is a finding, not a reason to fill the disk with core files.
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
  dup2(out, STDOUT_FILENO);
  dup2(err, STDERR_FILENO);
  dup2(channel, channel_fd);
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

double children_cpu_s() {
  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
         1e-6 * static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
}

// The kernel's two counts of CPU time differ by a few ticks.
bool has_reached_cpu_limit(double cpu_s) {
  rlimit limit{};
  return getrlimit(RLIMIT_CPU, &limit) == 0 && cpu_s >= 0.9 * static_cast<double>(limit.rlim_cur);
}

}  // namespace

std::string printed_words(const Output& output) {
  const std::string text = trim(output.err.empty() ? output.out : output.err);
  if (text.size() <= max_quote_bytes) return text.empty() ? "" : "; it printed: " + text;
  return "; it printed: ..." + text.substr(text.size() - max_quote_bytes);
}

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
  channel_ = std::move(channel.ours);
  out_ = std::move(out.ours);
  err_ = std::move(err.ours);
}

Process::~Process() {
  if (!alive()) return;
  resume();
  shutdown(channel_.get(), SHUT_WR);
  const double deadline_s = now_s() + exit_grace_s;
  while (caught_signal() == 0 && now_s() < deadline_s && pump(poll_step_s)) {
  }
  kill_and_reap();
}

void Process::tell(const std::string& line) {
  // A request is far smaller than the socket's buffer. If the child has died, the wait says so.
  send(channel_.get(), line.data(), line.size(), MSG_NOSIGNAL);
}

std::string Process::await(double timeout_s) {
  if (!alive()) throw ProcessError(ProcessError::Kind::crashed, "had already died");
  for (double waited_s = 0; waited_s < timeout_s;) {
    if (caught_signal() != 0) {
      kill_and_reap();
      throw Interrupted{caught_signal()};
    }
    const double start_s = now_s();
    const bool running = pump(std::min(poll_step_s, timeout_s - waited_s));
    if (received_.ends_with('\n')) return std::exchange(received_, "");
    if (!running) throw ProcessError(ProcessError::Kind::crashed, how_it_ended());
    // A long gap means that we ourselves were suspended, perhaps with the child.
    waited_s += std::min(now_s() - start_s, 10 * poll_step_s);
  }
  kill_and_reap();
  throw ProcessError(ProcessError::Kind::timeout,
                     fmt::format("gave no answer in {:g} s", timeout_s));
}

void Process::pause() const {
  if (alive()) kill(pid_, SIGSTOP);
}

void Process::resume() const {
  if (alive()) kill(pid_, SIGCONT);
}

// Waits for anything from the child. False once it can say no more.
bool Process::pump(double wait_s) {
  std::array<pollfd, 3> fds = {
      {{channel_.get(), POLLIN, 0}, {out_.get(), POLLIN, 0}, {err_.get(), POLLIN, 0}}};
  poll(fds.data(), fds.size(), static_cast<int>(std::ceil(wait_s * 1000)));
  const bool exited = has_exited();
  // The answer first: whatever was printed before it is then already in the pipes.
  drain(channel_, received_, max_answer_bytes);
  drain(out_, output_.out, max_output_bytes);
  drain(err_, output_.err, max_output_bytes);
  return channel_ && !exited;
}

// Leaves the child unreaped, so that its group's number cannot be reused before we kill the group.
bool Process::has_exited() const {
  siginfo_t state{};
  return waitid(P_PID, pid_, &state, WEXITED | WNOHANG | WNOWAIT) != 0 || state.si_pid != 0;
}

// Our own SIGKILL must not pass for someone else's, so a dying child gets time to end by itself.
std::string Process::how_it_ended() {
  const double deadline_s = now_s() + exit_grace_s;
  while (!has_exited() && caught_signal() == 0 && now_s() < deadline_s) poll(nullptr, 0, 1);
  const bool by_itself = has_exited();
  const double cpu_before_s = children_cpu_s();
  const int status = kill_and_reap();
  if (!by_itself) return "closed its channel";
  if (!WIFSIGNALED(status)) return fmt::format("exited with status {}", WEXITSTATUS(status));
  const int signal = WTERMSIG(status);
  // At a hard limit the kernel sends SIGKILL, and no SIGXCPU first.
  const bool out_of_time =
      signal == SIGKILL && has_reached_cpu_limit(children_cpu_s() - cpu_before_s);
  return fmt::format("died of signal {} ({})", signal, strsignal(out_of_time ? SIGXCPU : signal));
}

// A child that is already on its way out keeps the status it had.
int Process::kill_and_reap() {
  kill(-pid_, SIGKILL);
  kill(pid_, SIGKILL);
  int status = SIGKILL;
  // A signal is to be heeded within a second, however many cards have memory to free.
  const double deadline_s = now_s() + (caught_signal() == 0 ? exit_grace_s : poll_step_s);
  while (waitpid(pid_, &status, WNOHANG) == 0 && now_s() < deadline_s) poll(nullptr, 0, 1);
  pid_ = 0;
  return status;
}

void become_command(Strings words, const Properties& variables) {
  for (const auto& [name, value] : variables) setenv(name.c_str(), value.c_str(), 1);
  release_signals();
  std::vector<char*> pointers;
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  execvp(pointers.front(), pointers.data());
  throw UsageError("cannot run " + words.front() + ": " + std::strerror(errno));
}

}  // namespace flopcheck
