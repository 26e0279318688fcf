#include "bench/os/user_command.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <cstring>
#include <thread>

#include "bench/base/errors.hpp"
#include "bench/os/linux/signal_relay.hpp"
#include "bench/os/output_file.hpp"
#include "bench/os/signals.hpp"

namespace flopcheck {
namespace {

// Returns errno if the command cannot be executed, and otherwise does not return.
int execute(Strings& words) {
  std::vector<char*> pointers;
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  execvp(pointers.front(), pointers.data());
  return errno;
}

[[noreturn]] void cannot_run(const Strings& words, int error) {
  throw UsageError("cannot run " + words.front() + ": " + std::strerror(error));
}

// Waits for a byte on the channel and starts the command. If that fails, sends errno back.
[[noreturn]] void start_when_told(Strings& words, int channel, const sigset_t& mask) {
  if (char go = 0; read(channel, &go, 1) <= 0) _exit(exit_usage);
  release_signals();
  sigprocmask(SIG_SETMASK, &mask, nullptr);
  const int error = execute(words);
  _exit(write(channel, &error, sizeof error) > 0 ? exit_usage : exit_fault);
}

// While we hold a pipe or a locked file, the job cannot close it.
void close_inherited(const std::vector<int>& fds_at_start, const std::string& output) {
  const Descriptor null(open("/dev/null", O_RDWR | O_CLOEXEC));
  for (const int fd : fds_at_start) {
    const bool is_output =
        fd == STDOUT_FILENO ? is_standard_output(output) : is_open_file(fd, output.c_str());
    if (fd != STDERR_FILENO && !is_output) dup3(null.get(), fd, O_CLOEXEC);
  }
}

}  // namespace

struct UserCommand::State {
  State(pid_t its_job, size_t words)
      : job(its_job), relay(job, words), helpers(relay.witness_pids()) {}

  pid_t job;
  SignalRelay relay;
  std::vector<int> helpers;
  std::jthread thread;  // The main one may wait for a driver for many seconds.
};

UserCommand::UserCommand(Strings words, const std::string& output) {
  const std::vector<int> fds_at_start = open_descriptors();
  std::array<int, 2> fds{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, fds.data()) != 0) cannot_run(words, errno);
  Descriptor ours(fds[0]);
  Descriptor theirs(fds[1]);
  // A process whose parent ends comes to us, and so stays in view.
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  sigset_t all, former;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, &former);
  const pid_t job = fork();
  if (job < 0) cannot_run(words, errno);
  if (job == 0) {
    ours = Descriptor();
    start_when_told(words, theirs.get(), former);
  }
  theirs = Descriptor();
  state_ = std::make_unique<State>(job, words.size());
  if (!state_->relay.is_ready()) cannot_run(words, EAGAIN);
  state_->thread = std::jthread([&relay = state_->relay](const std::stop_token& stop) {
    while (!stop.stop_requested()) relay.step();
  });
  int error = 0;
  if (send(ours.get(), "", 1, MSG_NOSIGNAL) > 0 && read(ours.get(), &error, sizeof error) > 0)
    cannot_run(words, error);
  close_inherited(fds_at_start, output);
}

UserCommand::~UserCommand() = default;

std::optional<int> UserCommand::exit_code() {
  // These are the orphans that came to us. The job itself is the relay's to wait for.
  for (siginfo_t ended{}; waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT) == 0 &&
                          ended.si_pid != 0 && ended.si_pid != state_->job;
       ended = {})
    waitpid(ended.si_pid, nullptr, 0);
  const std::optional<int> status = state_->relay.job_status();
  if (!status) return std::nullopt;
  return WIFSIGNALED(*status) ? exit_signal + WTERMSIG(*status) : WEXITSTATUS(*status);
}

void UserCommand::end_by_its_signal() const {
  const int status = state_->relay.job_status().value_or(0);
  if (WIFSIGNALED(status)) take_default_action(WTERMSIG(status));
}

std::vector<int> UserCommand::helper_pids() const {
  return state_->helpers;
}

void become_command(Strings words, const Properties& variables) {
  for (const auto& [name, value] : variables) setenv(name.c_str(), value.c_str(), 1);
  release_signals();
  cannot_run(words, execute(words));
}

}  // namespace flopcheck
