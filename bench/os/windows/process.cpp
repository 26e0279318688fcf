#include "bench/os/process.hpp"

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <csignal>
#include <span>

#include "bench/base/errors.hpp"
#include "bench/os/clock.hpp"
#include "bench/os/signals.hpp"
#include "bench/os/windows/pipe.hpp"

namespace flopcheck {
namespace {

constexpr std::pair<DWORD, const char*> crash_names[] = {
    {STATUS_ACCESS_VIOLATION, "access violation"},
    {STATUS_ILLEGAL_INSTRUCTION, "illegal instruction"},
    {STATUS_INTEGER_DIVIDE_BY_ZERO, "division by zero"},
    {STATUS_STACK_OVERFLOW, "stack overflow"},
    {STATUS_FATAL_APP_EXIT, "aborted"},
    {STATUS_STACK_BUFFER_OVERRUN, "aborted"},
    {STATUS_CONTROL_C_EXIT, "Interrupt"},
    {0xC0000374, "heap corruption"},
    {0xE06D7363, "uncaught C++ exception"}};

DWORD milliseconds(double seconds) {
  return static_cast<DWORD>(std::ceil(1000 * seconds));
}

[[noreturn]] void cannot_start(const std::string& program) {
  const DWORD code = GetLastError();
  const std::string why = fmt::format("cannot start {}: {}", program, error_text(code));
  if (contains(std::array<DWORD, 4>{ERROR_NOT_ENOUGH_MEMORY, ERROR_NO_SYSTEM_RESOURCES,
                                    ERROR_COMMITMENT_LIMIT, ERROR_NOT_ENOUGH_QUOTA},
               code))
    throw ProcessError(ProcessError::Kind::refused, why, ENOMEM);
  throw UsageError(why);
}

// The job's processes end when we do, even if we are killed, and show no dialog when they crash.
Handle make_job() {
  Handle job(CreateJobObjectA(nullptr, nullptr));
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
  limits.BasicLimitInformation.LimitFlags =
      JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
  SetInformationJobObject(job.get(), JobObjectExtendedLimitInformation, &limits, sizeof limits);
  return job;
}

// The child is in the job from its first moment, and inherits these handles and no others.
class StartAttributes {
 public:
  StartAttributes(HANDLE job, std::span<HANDLE> inherited) : job_(job) {
    SIZE_T bytes = 0;
    InitializeProcThreadAttributeList(nullptr, 2, 0, &bytes);
    room_.resize(bytes);
    InitializeProcThreadAttributeList(get(), 2, 0, &bytes);
    UpdateProcThreadAttribute(get(), 0, PROC_THREAD_ATTRIBUTE_JOB_LIST, &job_, sizeof job_, nullptr,
                              nullptr);
    UpdateProcThreadAttribute(get(), 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST, inherited.data(),
                              inherited.size_bytes(), nullptr, nullptr);
  }
  StartAttributes(const StartAttributes&) = delete;
  StartAttributes& operator=(const StartAttributes&) = delete;
  ~StartAttributes() { DeleteProcThreadAttributeList(get()); }

  LPPROC_THREAD_ATTRIBUTE_LIST get() {
    return reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(room_.data());
  }

 private:
  HANDLE job_;
  std::vector<char> room_;
};

}  // namespace

struct Process::Handles {
  Handle job = make_job();
  Handle process;
  Pipe channel, out, err;
};

Process::Process(const std::string& program) : handles_(std::make_unique<Handles>()) {
  auto& [job, process, channel, out, err] = *handles_;
  if (!job || !channel.is_open() || !out.is_open() || !err.is_open()) cannot_start(program);
  std::array inherited = {channel.childs_end(), out.childs_end(), err.childs_end()};
  StartAttributes attributes(job.get(), inherited);
  STARTUPINFOEXA startup{{.cb = sizeof startup,
                          .dwFlags = STARTF_USESTDHANDLES,
                          .hStdOutput = out.childs_end(),
                          .hStdError = err.childs_end()},
                         attributes.get()};
  const std::string file = replaced(program, "/", "\\");
  std::string line = fmt::format("\"{}\" {}", file, std::bit_cast<intptr_t>(channel.childs_end()));
  PROCESS_INFORMATION started{};
  // Not in a group of its own: Wine would give that a fixed share of the CPUs, which the fallback
  // test's load could not take.
  if (CreateProcessA(file.c_str(), line.data(), nullptr, nullptr, TRUE,
                     EXTENDED_STARTUPINFO_PRESENT, nullptr, nullptr, &startup.StartupInfo,
                     &started) == 0)
    cannot_start(program);
  CloseHandle(started.hThread);
  process = Handle(started.hProcess);
  pid_ = static_cast<int>(started.dwProcessId);
  for (Pipe* pipe : {&channel, &out, &err}) pipe->drop_childs_end();
}

Process::~Process() {
  if (!alive()) return;
  resume();
  handles_->channel.close();
  const double deadline_s = now_s() + exit_grace_s;
  while (caught_signal() == 0 && now_s() < deadline_s && !has_exited()) pump(poll_step_s);
  stop();
}

// If the child has died, the wait says so.
void Process::tell(const std::string& line) {
  handles_->channel.send(line);
}

void Process::pause() const {
  static const auto suspend = system_function<LONG(HANDLE)>("NtSuspendProcess");
  if (alive() && suspend != nullptr) suspend(handles_->process.get());
}

void Process::resume() const {
  static const auto go_on = system_function<LONG(HANDLE)>("NtResumeProcess");
  if (alive() && go_on != nullptr) go_on(handles_->process.get());
}

bool Process::pump(double wait_s) {
  auto& [job, process, channel, out, err] = *handles_;
  std::vector<HANDLE> events = {process.get()};
  for (const Pipe* pipe : {&channel, &out, &err}) {
    if (pipe->is_open()) events.push_back(pipe->event());
  }
  WaitForMultipleObjects(events.size(), events.data(), FALSE, milliseconds(wait_s));
  const bool exited = has_exited();
  // The answer first: whatever was printed before it is then already in the pipes.
  channel.drain(received_, max_answer_bytes);
  out.drain(output_.out, max_output_bytes);
  err.drain(output_.err, max_output_bytes);
  return channel.is_open() && !exited;
}

bool Process::has_exited() const {
  return WaitForSingleObject(handles_->process.get(), 0) != WAIT_TIMEOUT;
}

// Our own kill must not pass for its exit code, so a dying child gets time to end by itself.
ProcessError Process::crash_error() {
  constexpr auto crashed = ProcessError::Kind::crashed;
  const double deadline_s = now_s() + exit_grace_s;
  while (!has_exited() && caught_signal() == 0 && now_s() < deadline_s) pump(poll_step_s);
  const bool by_itself = has_exited();
  const auto status = static_cast<DWORD>(stop());
  if (!by_itself) return {crashed, "closed its channel"};
  if (status < STATUS_GUARD_PAGE_VIOLATION && status != STATUS_FATAL_APP_EXIT)
    return {crashed, fmt::format("exited with status {}", status)};
  std::string detail = fmt::format("died of exception 0x{:08X}", status);
  for (const auto& [code, name] : crash_names) {
    if (code == status) detail += fmt::format(" ({})", name);
  }
  return {crashed, detail, status == STATUS_CONTROL_C_EXIT ? SIGINT : 0};
}

int Process::stop() {
  TerminateJobObject(handles_->job.get(), exit_fault);
  // After a signal we must exit within a second, however many cards have memory to free.
  WaitForSingleObject(handles_->process.get(),
                      milliseconds(caught_signal() == 0 ? exit_grace_s : poll_step_s));
  DWORD status = 0;
  GetExitCodeProcess(handles_->process.get(), &status);
  pid_ = 0;
  return static_cast<int>(status);
}

}  // namespace flopcheck
