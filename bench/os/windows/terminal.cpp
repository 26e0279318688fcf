#include "bench/os/terminal.hpp"

#include <fcntl.h>
#include <io.h>

#include <cstdio>

#include "bench/os/files.hpp"
#include "bench/os/windows/win32.hpp"

namespace flopcheck {
namespace {

UINT former_code_page = 0;

HANDLE handle_of(Stream stream) {
  return GetStdHandle(stream == Stream::output ? STD_OUTPUT_HANDLE : STD_ERROR_HANDLE);
}

}  // namespace

// A console takes escape sequences only when it is asked to.
bool is_capable_terminal(Stream stream) {
  DWORD mode = 0;
  return environment_text("TERM") != "dumb" && GetConsoleMode(handle_of(stream), &mode) != 0 &&
         SetConsoleMode(handle_of(stream), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING) != 0;
}

std::optional<size_t> terminal_columns(Stream stream) {
  CONSOLE_SCREEN_BUFFER_INFO screen{};
  if (GetConsoleScreenBufferInfo(handle_of(stream), &screen) == 0) return std::nullopt;
  return screen.srWindow.Right - screen.srWindow.Left + 1;
}

void prepare_standard_streams() {
  for (std::FILE* stream : {stdin, stdout, stderr}) _setmode(_fileno(stream), _O_BINARY);
  former_code_page = GetConsoleOutputCP();
  SetConsoleOutputCP(CP_UTF8);
  std::atexit(restore_console);
}

void restore_console() {
  std::fflush(stderr);
  if (former_code_page != 0) SetConsoleOutputCP(former_code_page);
}

void exit_at_once(int code) {
  restore_console();
  std::_Exit(code);
}

}  // namespace flopcheck
