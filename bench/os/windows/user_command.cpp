#include "bench/os/user_command.hpp"

#include "bench/base/errors.hpp"
#include "bench/os/signals.hpp"
#include "bench/os/variables.hpp"
#include "bench/os/windows/win32.hpp"

namespace flopcheck {
namespace {

// A program splits its own command line. Backslashes count only before a quotation mark.
std::string quoted_argument(const std::string& word) {
  if (!word.empty() && word.find_first_of(" \t\n\v\"") == std::string::npos) return word;
  std::string text = "\"";
  size_t backslashes = 0;
  for (const char letter : word) {
    if (letter == '"') text.append(backslashes + 1, '\\');
    backslashes = letter == '\\' ? backslashes + 1 : 0;
    text += letter;
  }
  return text.append(backslashes, '\\') + "\"";
}

// Windows hands a batch file's arguments to cmd, for which no quoting is safe.
void refuse_batch_tricks(const Strings& words) {
  std::string program = lower_case(words.front());
  program.erase(program.find_last_not_of(". ") + 1);
  if ((program.ends_with(".bat") || program.ends_with(".cmd")) &&
      join(words, " ").find_first_of("&|<>^%!\"\r\n") != std::string::npos) {
    throw UsageError("cannot run " + words.front() +
                     ": cmd would take one of & | < > ^ % ! \" in its arguments for a command");
  }
}

}  // namespace

struct UserCommand::State {
  Handle process;
};

UserCommand::UserCommand(Strings words, const std::string& /*output*/) {
  refuse_batch_tricks(words);
  const std::string name = words.front();
  for (std::string& word : words) word = quoted_argument(word);
  std::string line = join(words, " ");
  STARTUPINFOA startup{.cb = sizeof startup};
  PROCESS_INFORMATION started{};
  restore_console();
  if (CreateProcessA(nullptr, line.data(), nullptr, nullptr, TRUE, 0, nullptr, nullptr, &startup,
                     &started) == 0)
    throw UsageError("cannot run " + name + ": " + error_text());
  CloseHandle(started.hThread);
  state_ = std::make_unique<State>(State{Handle(started.hProcess)});
  // The console's keys reach the job too, and it decides what they mean.
  release_signals();
  SetConsoleCtrlHandler([](DWORD event) -> BOOL { return event <= CTRL_BREAK_EVENT; }, TRUE);
}

UserCommand::~UserCommand() = default;

std::optional<int> UserCommand::exit_code() {
  auto* const process = state_->process.get();
  DWORD code = 0;
  if (WaitForSingleObject(process, 0) != WAIT_OBJECT_0 || GetExitCodeProcess(process, &code) == 0)
    return std::nullopt;
  SetConsoleOutputCP(CP_UTF8);  // The console is ours again.
  return static_cast<int>(code);
}

void UserCommand::end_by_its_signal() const {}

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): on Linux it is not.
std::vector<int> UserCommand::helper_pids() const {
  return {};
}

void become_command(Strings words, const Properties& variables) {
  constexpr DWORD step_ms = 20;
  const ScopedVariables scoped(variables);
  UserCommand command(std::move(words));
  while (!command.exit_code()) Sleep(step_ms);
  exit_at_once(command.exit_code().value_or(0));
}

}  // namespace flopcheck
