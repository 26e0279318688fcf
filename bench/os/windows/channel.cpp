#include "bench/os/channel.hpp"

#include <fcntl.h>
#include <io.h>

#include <array>
#include <bit>
#include <csignal>
#include <cstdio>

#include "bench/os/windows/win32.hpp"
// This header needs windows.h first.
#include <timeapi.h>

namespace flopcheck {
namespace {

HANDLE own_channel = nullptr;

// Windows would show a dialog and wait, and `abort` would pass for an ordinary exit.
void die_quietly() {
  SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX | SEM_NOOPENFILEERRORBOX);
  SetUnhandledExceptionFilter([](EXCEPTION_POINTERS* crash) -> LONG {
    return TerminateProcess(GetCurrentProcess(), crash->ExceptionRecord->ExceptionCode);
  });
  _set_error_mode(_OUT_TO_STDERR);
  std::signal(SIGABRT, [](int) { TerminateProcess(GetCurrentProcess(), STATUS_FATAL_APP_EXIT); });
}

// A process without a window is otherwise kept to the efficiency cores, and sleeps for 16 ms at
// the least.
void run_at_full_speed() {
  constexpr ULONG ignore_timer_resolution = 4;  // Only Windows 11 knows it.
  for (const ULONG more : {ULONG{0}, ignore_timer_resolution}) {
    PROCESS_POWER_THROTTLING_STATE never{PROCESS_POWER_THROTTLING_CURRENT_VERSION,
                                         PROCESS_POWER_THROTTLING_EXECUTION_SPEED | more, 0};
    SetProcessInformation(GetCurrentProcess(), ProcessPowerThrottling, &never, sizeof never);
  }
  timeBeginPeriod(1);
}

}  // namespace

// The only argument is the handle. A compiler that a driver starts must not inherit it.
bool open_channel() {
  own_channel = std::bit_cast<HANDLE>(parse_count(__argc == 2 ? __argv[1] : "").value_or(0));
  if (GetFileType(own_channel) != FILE_TYPE_PIPE) return false;
  SetHandleInformation(own_channel, HANDLE_FLAG_INHERIT, 0);
  // Ctrl-C and Ctrl-Break reach every process of the console. The main program decides.
  SetConsoleCtrlHandler([](DWORD event) -> BOOL { return event <= CTRL_BREAK_EVENT; }, TRUE);
  // No DLL is to come from the folder that the user happens to stand in.
  SetDllDirectoryA("");
  _setmode(_fileno(stdout), _O_BINARY);
  _setmode(_fileno(stderr), _O_BINARY);
  std::setvbuf(stderr, nullptr, _IONBF, 0);
  die_quietly();
  run_at_full_speed();
  return true;
}

// The main program sends nothing more until it has its answer, so a read never passes a line's end.
std::optional<std::string> receive_line() {
  std::string line;
  std::array<char, 4096> chunk{};
  for (DWORD count = 0; !line.ends_with('\n'); line.append(chunk.data(), count)) {
    if (ReadFile(own_channel, chunk.data(), chunk.size(), &count, nullptr) == 0)
      return std::nullopt;
  }
  return line;
}

void send_all(std::string_view text) {
  DWORD count = 0;
  WriteFile(own_channel, text.data(), static_cast<DWORD>(text.size()), &count, nullptr);
}

}  // namespace flopcheck
