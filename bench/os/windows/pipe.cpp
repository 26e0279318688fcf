#include "bench/os/windows/pipe.hpp"

#include <fmt/format.h>

#include <random>

namespace flopcheck {

// Only a named pipe can be read without waiting. Nobody else can guess its name or join it.
Pipe::Pipe()
    : read_event_(CreateEventA(nullptr, TRUE, FALSE, nullptr)),
      write_event_(CreateEventA(nullptr, TRUE, FALSE, nullptr)) {
  constexpr DWORD pipe_bytes = 1 << 16;
  std::random_device random;
  const std::string name = fmt::format(R"(\\.\pipe\flopcheck-{}-{:08x}{:08x})",
                                       GetCurrentProcessId(), random(), random());
  ours_ = Handle(CreateNamedPipeA(
      name.c_str(), PIPE_ACCESS_DUPLEX | FILE_FLAG_OVERLAPPED | FILE_FLAG_FIRST_PIPE_INSTANCE,
      PIPE_TYPE_BYTE | PIPE_REJECT_REMOTE_CLIENTS, 1, pipe_bytes, pipe_bytes, 0, nullptr));
  if (!ours_) return;
  SECURITY_ATTRIBUTES inherited{sizeof inherited, nullptr, TRUE};
  theirs_ = Handle(CreateFileA(name.c_str(), GENERIC_READ | GENERIC_WRITE, 0, &inherited,
                               OPEN_EXISTING, 0, nullptr));
  if (theirs_ && read_event_ && write_event_) {
    start_reading();
  } else {
    close();
  }
}

void Pipe::start_reading() {
  reading_ = {.hEvent = read_event_.get()};
  is_reading_ = ReadFile(ours_.get(), chunk_.data(), chunk_.size(), nullptr, &reading_) != 0 ||
                GetLastError() == ERROR_IO_PENDING;
  if (!is_reading_) close();
}

void Pipe::drain(std::string& into, size_t keep_bytes) {
  for (int reads = 0; is_open() && reads < 8; ++reads) {
    DWORD count = 0;
    if (GetOverlappedResult(ours_.get(), &reading_, &count, FALSE) == 0) {
      if (GetLastError() != ERROR_IO_INCOMPLETE) close();
      return;
    }
    into.append(chunk_.data(), count);
    if (into.size() > keep_bytes) into.erase(0, into.size() - keep_bytes);
    start_reading();
  }
}

void Pipe::send(const std::string& text) {
  if (!is_open()) return;
  DWORD count = 0;
  if (is_writing_) GetOverlappedResult(ours_.get(), &writing_, &count, TRUE);
  sent_ = text;
  writing_ = {.hEvent = write_event_.get()};
  is_writing_ = WriteFile(ours_.get(), sent_.data(), sent_.size(), nullptr, &writing_) == 0 &&
                GetLastError() == ERROR_IO_PENDING;
}

void Pipe::close() {
  if (!is_open()) return;
  CancelIoEx(ours_.get(), nullptr);
  DWORD count = 0;
  if (is_reading_) GetOverlappedResult(ours_.get(), &reading_, &count, TRUE);
  if (is_writing_) GetOverlappedResult(ours_.get(), &writing_, &count, TRUE);
  ours_ = Handle();
}

}  // namespace flopcheck
