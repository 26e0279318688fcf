#include <bit>

#include "bench/os/files.hpp"
#include "bench/os/windows/win32.hpp"
#include "bench/programs/jobs/process_tree.hpp"
// It needs windows.h first.
#include <winternl.h>

namespace flopcheck {
namespace {

// In RTL_USER_PROCESS_PARAMETERS, of which the headers declare only a part. These have been the
// same since Windows Vista.
constexpr uintptr_t folder_offset = 0x38;
constexpr uintptr_t environment_offset = 0x80;
constexpr uintptr_t environment_bytes_offset = 0x3F0;
constexpr size_t max_environment_bytes = 4 << 20;

// Zeros if it cannot be read.
template <typename Value>
Value value_in(HANDLE process, uintptr_t address) {
  Value value{};
  ReadProcessMemory(process, std::bit_cast<const void*>(address), &value, sizeof value, nullptr);
  return value;
}

std::wstring text_in(HANDLE process, const void* address, size_t bytes) {
  std::wstring text(std::min(bytes, max_environment_bytes) / sizeof(wchar_t), L'\0');
  ReadProcessMemory(process, address, text.data(), text.size() * sizeof(wchar_t), nullptr);
  return text;
}

// Its user, and whether that acts as an administrator. Empty if it cannot be read.
std::string rights_of(HANDLE process) {
  HANDLE opened = nullptr;
  OpenProcessToken(process, TOKEN_QUERY, &opened);
  const Handle token(opened);
  struct {
    TOKEN_USER user;
    char room[SECURITY_MAX_SID_SIZE];
  } owner{};
  TOKEN_ELEVATION elevation{};
  DWORD bytes = 0;
  if (GetTokenInformation(opened, TokenUser, &owner, sizeof owner, &bytes) == 0) return "";
  GetTokenInformation(opened, TokenElevation, &elevation, sizeof elevation, &bytes);
  PSID id = owner.user.User.Sid;
  return std::string(static_cast<const char*>(id), GetLengthSid(id)) +
         std::to_string(elevation.TokenIsElevated);
}

}  // namespace

JobOrigin read_job_origin(int pid) {
  const Handle handle(OpenProcess(PROCESS_QUERY_INFORMATION | PROCESS_VM_READ, FALSE, pid));
  HANDLE process = handle.get();
  std::wstring program(UNICODE_STRING_MAX_CHARS, L'\0');
  DWORD letters = UNICODE_STRING_MAX_CHARS;
  PROCESS_BASIC_INFORMATION basic{};
  const auto query =
      system_function<LONG(HANDLE, int, void*, ULONG, ULONG*)>("NtQueryInformationProcess");
  if (QueryFullProcessImageNameW(process, 0, program.data(), &letters) == 0 ||
      query(process, ProcessBasicInformation, &basic, sizeof basic, nullptr) != 0)
    return {};
  const auto parameters = value_in<uintptr_t>(
      process, std::bit_cast<uintptr_t>(basic.PebBaseAddress) + offsetof(PEB, ProcessParameters));
  const auto folder = value_in<UNICODE_STRING>(process, parameters + folder_offset);
  const Properties variables = variables_in(text_in(
      process,
      std::bit_cast<const void*>(value_in<uintptr_t>(process, parameters + environment_offset)),
      value_in<size_t>(process, parameters + environment_bytes_offset)));
  if (variables.empty()) return {};
  JobOrigin origin{
      .executable = with_slashes(from_wide(program.substr(0, letters))),
      .folder = with_slashes(from_wide(text_in(process, folder.Buffer, folder.Length))),
      .variables = variables,
      .same_user = rights_of(process) == rights_of(GetCurrentProcess()),
      .same_files = true};
  for (const std::string& path : modules_of(process).value_or(Strings()))
    origin.loaded_files.push_back(real_path(path));
  return origin;
}

}  // namespace flopcheck
