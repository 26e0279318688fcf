#include "bench/os/signals.hpp"

#include <atomic>

#include "bench/base/errors.hpp"
#include "bench/os/windows/win32.hpp"

namespace flopcheck {
namespace {

// The numbers that the same events have on Linux, so that the exit codes are the same.
constexpr int hangup_signal = 1;
constexpr int interrupt_signal = 2;

std::atomic<int> first_signal = 0;
std::atomic<bool> deferring = false;

// Windows calls it on a thread of its own.
BOOL WINAPI remember(DWORD event) {
  const bool from_keys = event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT;
  const int signal = from_keys ? interrupt_signal : hangup_signal;
  if (!deferring) exit_at_once(exit_signal + signal);
  if (first_signal == 0) first_signal = signal;
  // When its window closes, the process ends as soon as this returns, or after five seconds.
  if (!from_keys) Sleep(INFINITE);
  return TRUE;
}

}  // namespace

void catch_signals() {
  SetConsoleCtrlHandler(remember, TRUE);
}

void defer_signals() {
  deferring = true;
}

void release_signals() {
  SetConsoleCtrlHandler(remember, FALSE);
}

int caught_signal() {
  return first_signal;
}

}  // namespace flopcheck
