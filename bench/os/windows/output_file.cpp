#include <fmt/format.h>

#include <fstream>
#include <sstream>

#include "bench/base/errors.hpp"
#include "bench/os/clock.hpp"
#include "bench/os/files.hpp"
#include "bench/os/signals.hpp"
#include "bench/os/windows/win32.hpp"
#include "bench/os/writing.hpp"

namespace flopcheck {
namespace {

constexpr DWORD retry_ms = 10;
// For a virus scanner or a reader to let go of the file. A spreadsheet never does.
constexpr double max_reader_wait_s = 5;
// Windows also denies access to a file that is just being deleted.
constexpr double max_deletion_wait_s = 1;

[[noreturn]] void cannot_write(const std::string& path) {
  const DWORD code = GetLastError();
  throw UsageError(fmt::format("cannot write {}: {}", path,
                               code == ERROR_SHARING_VIOLATION
                                   ? "another program has it open; close it there"
                                   : error_text(code)));
}

TextSink sink_for(HANDLE file, const std::string& shown) {
  return [=](std::string_view text) {
    for (DWORD count = 0; !text.empty(); text.remove_prefix(count)) {
      if (WriteFile(file, text.data(), std::min<size_t>(text.size(), 1 << 20), &count, nullptr) ==
          0)
        cannot_write(shown);
    }
  };
}

// Tries again for as long as someone else is in the way. False leaves the reason as the last error.
bool keep_trying(double shared_wait_s, double denied_wait_s, const std::function<bool()>& attempt) {
  const double start_s = now_s();
  for (double shared_at_s = start_s; !attempt(); Sleep(retry_ms)) {
    const DWORD code = GetLastError();
    if (code == ERROR_SHARING_VIOLATION) shared_at_s = now_s();
    const bool may_pass = code == ERROR_SHARING_VIOLATION ||
                          (code == ERROR_ACCESS_DENIED && now_s() < shared_at_s + denied_wait_s);
    // After a signal, the results are still worth a short wait.
    if (may_pass && now_s() < start_s + (caught_signal() == 0 ? shared_wait_s : 0.5)) continue;
    SetLastError(code);
    return false;
  }
  return true;
}

// An open file cannot be replaced, so the lock is a file beside it, which only one process can have
// open. Windows deletes it even after a kill.
Handle take_lock(const std::string& lock_path, const std::string& shown) {
  Handle lock;
  const auto open_alone = [&] {
    lock = Handle(CreateFileA(lock_path.c_str(), GENERIC_WRITE | DELETE, 0, nullptr, OPEN_ALWAYS,
                              FILE_FLAG_DELETE_ON_CLOSE, nullptr));
    return static_cast<bool>(lock);
  };
  if (keep_trying(max_lock_wait_s, max_deletion_wait_s, open_alone)) return lock;
  if (GetLastError() != ERROR_SHARING_VIOLATION) cannot_write(shown);
  throw UsageError("cannot write " + shown + ": another process keeps it locked");
}

void require_replaceable(const std::string& target, const std::string& shown) {
  const auto can_have = [&] {
    return Handle(CreateFileA(target.c_str(), GENERIC_WRITE | DELETE, share_all, nullptr,
                              OPEN_EXISTING, 0, nullptr)) ||
           GetLastError() == ERROR_FILE_NOT_FOUND;
  };
  if (!keep_trying(max_reader_wait_s, 0, can_have)) cannot_write(shown);
}

void copy_permissions(const std::string& from, const std::string& to) {
  std::vector<char> descriptor(1 << 16);
  DWORD bytes = 0;
  if (GetFileSecurityA(from.c_str(), DACL_SECURITY_INFORMATION, descriptor.data(),
                       descriptor.size(), &bytes) != 0)
    SetFileSecurityA(to.c_str(), DACL_SECURITY_INFORMATION, descriptor.data());
}

// A file that is deleted unless it is renamed. It replaces any that a killed process has left.
struct TemporaryFile {
  explicit TemporaryFile(std::string its_path) : path(std::move(its_path)) {
    DeleteFileA(path.c_str());
    file = Handle(CreateFileA(path.c_str(), GENERIC_WRITE, 0, nullptr, CREATE_NEW, 0, nullptr));
  }
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile() {
    file = Handle();
    DeleteFileA(path.c_str());
  }

  std::string path;
  Handle file;
};

void rewrite_regular(const std::string& path, const Rewrite& rewrite, bool commit) {
  const std::string real = real_path(path);
  const std::string target = real.empty() ? with_slashes(path) : real;
  const std::string name = file_name(target);
  const std::string stem =
      fmt::format("{}.flopcheck-{:x}", target.substr(0, target.size() - name.size()),
                  std::hash<std::string>()(lower_case(name)));
  const Handle lock = take_lock(stem + ".lock", path);
  require_replaceable(target, path);
  TemporaryFile temporary(stem + ".new");
  if (!temporary.file) cannot_write(path);
  copy_permissions(target, temporary.path);
  std::ifstream old(target, std::ios::binary);
  if (!old && path_exists(target)) cannot_write(path);
  std::istringstream nothing;
  write_in_blocks(old ? static_cast<std::istream&>(old) : nothing, rewrite,
                  sink_for(temporary.file.get(), path));
  if (!commit) return;
  if (FlushFileBuffers(temporary.file.get()) == 0) cannot_write(path);
  old.close();
  temporary.file = Handle();
  const auto replace = [&] {
    return MoveFileExA(temporary.path.c_str(), target.c_str(),
                       MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH) != 0;
  };
  if (!keep_trying(max_reader_wait_s, max_reader_wait_s, replace)) cannot_write(path);
}

// Whether the path names a device, such as NUL, CON or a named pipe.
bool is_device(const std::string& path) {
  std::string whole(GetFullPathNameA(path.c_str(), 0, nullptr, nullptr), '\0');
  GetFullPathNameA(path.c_str(), whole.size(), whole.data(), nullptr);
  return whole.starts_with(R"(\\.\)");
}

}  // namespace

// A file on Windows gets its folder's permissions, and no umask hides it.
void rewrite_named(const std::string& path, const Rewrite& rewrite, bool commit, bool /*for_all*/) {
  if (!is_device(path)) return rewrite_regular(path, rewrite, commit);
  if (!commit) return;  // Closing a pipe would end its reader.
  const Handle device(
      CreateFileA(path.c_str(), GENERIC_WRITE, share_all, nullptr, OPEN_EXISTING, 0, nullptr));
  if (!device) cannot_write(path);
  std::istringstream nothing;
  write_in_blocks(nothing, rewrite, sink_for(device.get(), path));
}

bool is_standard_output(const std::string& path) {
  return path == "-";
}

void write_standard_error(std::string_view text) {
  sink_for(GetStdHandle(STD_ERROR_HANDLE), "standard error")(text);
}

void write_standard_output(std::string_view text) {
  sink_for(GetStdHandle(STD_OUTPUT_HANDLE), "standard output")(text);
}

}  // namespace flopcheck
