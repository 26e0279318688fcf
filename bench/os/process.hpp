// A child process that answers one line with one line, and cannot outlive us.
#pragma once

#include <string>

#include <stdexcept>

#include "bench/base/text.hpp"
#include "bench/os/linux/descriptor.hpp"

namespace flopcheck {

// The last few kilobytes that a child printed.
struct Output {
  std::string out;
  std::string err;
};

// "; it printed: ..." with the end of that, or nothing.
std::string printed_words(const Output& output);

struct ProcessError : std::runtime_error {
  enum class Kind { refused, crashed, timeout };
  ProcessError(Kind its_kind, const std::string& detail) : runtime_error(detail), kind(its_kind) {}
  Kind kind;
};

class Process {
 public:
  // The child is killed when the thread that started it ends. Throws
  // a ProcessError if the system refuses another process, and a UsageError if the program is not
  // there.
  explicit Process(const std::string& program);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  void tell(const std::string& line);
  // Throws Interrupted, or a ProcessError; after any of them the child is dead.
  std::string await(double timeout_s);

  // A paused child takes no CPU time, whatever its threads would do when idle.
  void pause() const;
  void resume() const;

  bool alive() const { return pid_ > 0; }
  const Output& output() const { return output_; }

 private:
  bool pump(double wait_s);
  bool has_exited() const;
  std::string how_it_ended();
  int kill_and_reap();

  int pid_ = 0;
  Descriptor channel_, out_, err_;
  std::string received_;
  Output output_;
};

// Keeps a child paused for as long as it lives.
class Paused {
 public:
  explicit Paused(const Process& process) : process_(process) { process_.pause(); }
  Paused(const Paused&) = delete;
  Paused& operator=(const Paused&) = delete;
  ~Paused() { process_.resume(); }

 private:
  const Process& process_;
};

// Replaces this program by the command, with these variables set. Throws a UsageError if it cannot.
[[noreturn]] void become_command(Strings words, const Properties& variables);

}  // namespace flopcheck
