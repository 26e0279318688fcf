#include "bench/os/user_command.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <cstring>

#include "bench/base/errors.hpp"
#include "bench/os/linux/descriptor.hpp"
#include "bench/os/signals.hpp"

namespace flopcheck {
namespace {

constexpr std::array passed_signals = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM};

volatile std::sig_atomic_t job_pid = 0;
volatile std::sig_atomic_t exit_code_of_job = 0;

void pass_on(int signal, siginfo_t* about, void* /*context*/) {
  // With the job gone, only its report is left to wait for.
  if (job_pid == 0) _exit(exit_code_of_job == 0 ? exit_signal + signal : exit_code_of_job);
  const int error = errno;
  // The terminal's keys reach the whole process group, and so the job already has them.
  const bool from_keys = about->si_code == SI_KERNEL && (signal == SIGINT || signal == SIGQUIT);
  if (!from_keys) kill(job_pid, signal);
  errno = error;
}

}  // namespace

UserCommand::UserCommand(Strings words) {
  std::vector<char*> pointers;
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  const auto refuse = [&](int error) {
    throw UsageError("cannot run " + words.front() + ": " + std::strerror(error));
  };
  std::array<int, 2> fds{};
  if (pipe2(fds.data(), O_CLOEXEC) != 0) refuse(errno);
  const Descriptor failures(fds[0]);
  Descriptor childs_end(fds[1]);
  // A process whose parent ends comes to us, and so stays in view.
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  sigset_t passed, former;
  sigemptyset(&passed);
  for (const int signal : passed_signals) sigaddset(&passed, signal);
  sigprocmask(SIG_BLOCK, &passed, &former);
  const pid_t pid = fork();
  process_ = pid;
  int error = errno;
  if (pid == 0) {
    release_signals();
    sigprocmask(SIG_SETMASK, &former, nullptr);
    execvp(pointers.front(), pointers.data());
    error = errno;
    _exit(write(childs_end.get(), &error, sizeof error) > 0 ? exit_usage : exit_fault);
  }
  childs_end = Descriptor();
  const bool failed = pid < 0 || read(failures.get(), &error, sizeof error) > 0;
  job_pid = failed ? 0 : pid;
  struct sigaction action {};
  action.sa_sigaction = pass_on;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  for (const int signal : passed_signals) sigaction(signal, &action, nullptr);
  sigprocmask(SIG_SETMASK, &former, nullptr);
  if (failed) refuse(error);
}

std::optional<int> UserCommand::exit_code() {
  // The others are the orphans that came to us.
  int status = 0;
  for (int ended = 0; !exit_code_ && (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
    if (ended != process_) continue;
    exit_code_of_job = WIFSIGNALED(status) ? exit_signal + WTERMSIG(status) : WEXITSTATUS(status);
    job_pid = 0;
    exit_code_ = static_cast<int>(exit_code_of_job);
  }
  return exit_code_;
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
