#include "bench/os/signals.hpp"

#include <unistd.h>

#include <array>
#include <csignal>
#include <initializer_list>

#include <atomic>
#include "bench/base/errors.hpp"

namespace flopcheck {
namespace {

std::atomic<int> first_signal = 0;
std::atomic<int> deferring = 0;

// The signals whose handlers we change, and whether our parent had them ignored.
std::array<std::pair<int, bool>, 6> inherited = {{{SIGINT, false},
                                                  {SIGTERM, false},
                                                  {SIGHUP, false},
                                                  {SIGPIPE, false},
                                                  {SIGXFSZ, false},
                                                  {SIGCHLD, false}}};

void remember(int signal) {
  if (deferring == 0) _exit(exit_signal + signal);
  if (first_signal == 0) first_signal = signal;
}

}  // namespace

void catch_signals() {
  for (auto& [signal, ignored] : inherited) {
    struct sigaction former {};
    sigaction(signal, nullptr, &former);
    ignored = former.sa_handler == SIG_IGN;
  }
  // Without SA_RESTART, so that a wait for a lock or a pipe ends too.
  struct sigaction action {};
  action.sa_handler = remember;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  struct sigaction hangup {};
  sigaction(SIGHUP, nullptr, &hangup);
  if (hangup.sa_handler != SIG_IGN) sigaction(SIGHUP, &action, nullptr);  // Honours nohup.

  for (const int signal : {SIGPIPE, SIGXFSZ}) std::signal(signal, SIG_IGN);
  // If whoever started us ignores it, the kernel would discard our workers' exit statuses.
  std::signal(SIGCHLD, SIG_DFL);
}

void defer_signals() {
  deferring = 1;
}

void release_signals() {
  for (const auto& [signal, ignored] : inherited) std::signal(signal, ignored ? SIG_IGN : SIG_DFL);
}

int caught_signal() {
  return first_signal;
}

}  // namespace flopcheck
