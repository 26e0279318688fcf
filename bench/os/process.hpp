// A child process that answers one line with one line, and cannot outlive us.
#pragma once

#include <memory>
#include <stdexcept>
#include <string>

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
  ProcessError(Kind its_kind, const std::string& detail, int its_number = 0)
      : runtime_error(detail), kind(its_kind), number(its_number) {}
  Kind kind;
  int number;  // errno if it was refused, and the signal if it crashed; 0 if there is none.
};

// The errno behind an exception of the standard library; 0 if there is none.
int error_number_of(const std::exception& error);

class Process {
 public:
  // On Linux the child is killed when the thread that started it ends. Throws a ProcessError if
  // the system refuses another process, and a UsageError if the program is not there.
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
  static constexpr size_t max_output_bytes = 4096;
  static constexpr size_t max_answer_bytes = 4 << 20;
  // How often a wait looks up, for a signal or for a child that died with its channel still open.
  static constexpr double poll_step_s = 0.05;
  // Time for a driver to let go of its device, and for a killed process to vanish. One that is
  // stuck inside the kernel never does, and is left behind.
  static constexpr double exit_grace_s = 2;

  // Waits for anything from the child. False once it can say no more.
  bool pump(double wait_s);
  bool has_exited() const;
  ProcessError crash_error();
  // Kills the child and its descendants. Returns its status, in the system's own form.
  int stop();

  struct Handles;
  std::unique_ptr<Handles> handles_;
  int pid_ = 0;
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

}  // namespace flopcheck
