// A pipe to a child that never makes us wait.
#pragma once

#include <array>

#include "bench/os/windows/win32.hpp"

namespace flopcheck {

class Pipe {
 public:
  // `is_open()` is false if the system refuses one.
  Pipe();
  Pipe(const Pipe&) = delete;
  Pipe& operator=(const Pipe&) = delete;
  ~Pipe() { close(); }

  bool is_open() const { return static_cast<bool>(ours_); }
  // For the child to inherit. Once it has, we let go of it.
  HANDLE childs_end() const { return theirs_.get(); }
  void drop_childs_end() { theirs_ = Handle(); }

  // This event is signalled when there is something to read.
  HANDLE event() const { return read_event_.get(); }
  // Reads what is waiting, a bounded amount of it. Closes the pipe at the end of the stream.
  void drain(std::string& into, size_t keep_bytes);
  // The child has read all that was sent before.
  void send(const std::string& text);
  void close();

 private:
  void start_reading();

  Handle ours_, theirs_, read_event_, write_event_;
  // Windows uses these until it has finished or cancelled the operation.
  OVERLAPPED reading_{}, writing_{};
  std::array<char, 16384> chunk_{};
  std::string sent_;
  bool is_reading_ = false;
  bool is_writing_ = false;
};

}  // namespace flopcheck
