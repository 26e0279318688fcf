#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <cstring>
#include <fstream>
#include <sstream>

#include "bench/base/errors.hpp"
#include "bench/os/clock.hpp"
#include "bench/os/files.hpp"
#include "bench/os/linux/descriptor.hpp"
#include "bench/os/writing.hpp"

namespace flopcheck {
namespace {

namespace fs = std::filesystem;

constexpr int max_links = 40;

[[noreturn]] void cannot_write(const std::string& path, const std::string& step = "") {
  throw UsageError(fmt::format("cannot write {}: {}{}", path, step, std::strerror(errno)));
}

void write_all(int fd, std::string_view text, const std::string& path) {
  do {
    const ssize_t count = write(fd, text.data(), text.size());
    if (count < 0) cannot_write(path);  // Also for a signal, which only a stalled pipe lets in.
    text.remove_prefix(count);
  } while (!text.empty());
}

void write_through(int fd, std::istream& old, const Rewrite& rewrite, const std::string& path) {
  write_in_blocks(old, rewrite, [&](std::string_view text) { write_all(fd, text, path); });
}

// Unlike canonical(), also follows a link to a file that does not exist yet.
fs::path follow_links(fs::path path) {
  std::error_code ignored;
  for (int link = 0; link < max_links && fs::is_symlink(path, ignored); ++link) {
    path = path.parent_path() / fs::read_symlink(path, ignored);
  }
  return path;
}

// The target, open and locked. If it had to be created and is still empty at the end, it goes
// again.
class LockedFile {
 public:
  LockedFile(fs::path target, const std::string& shown) : target_(std::move(target)) {
    const double give_up_s = now_s() + max_lock_wait_s;
    // Whoever held the lock may have renamed a new file into place, which then needs locking.
    while (!try_lock(shown) || !is_open_file(file_.get(), target_.c_str())) {
      // A signal ends the sleep early, and the wait with it.
      if (now_s() > give_up_s || usleep(10000) != 0) {
        throw UsageError("cannot write " + shown + ": another process keeps it locked");
      }
    }
  }
  LockedFile(const LockedFile&) = delete;
  LockedFile& operator=(const LockedFile&) = delete;
  ~LockedFile() {
    if (created_ && is_open_file(file_.get(), target_.c_str()) &&
        lseek(file_.get(), 0, SEEK_END) == 0) {
      unlink(target_.c_str());
    }
  }

  int fd() const { return file_.get(); }
  bool is_exclusive() const { return exclusive_; }

 private:
  bool try_lock(const std::string& shown) {
    created_ = created_ || access(target_.c_str(), F_OK) != 0;
    file_ = Descriptor(open(target_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
    if (!file_) cannot_write(shown);
    // A file system without locks still gets the atomic rename.
    exclusive_ = flock(file_.get(), LOCK_EX | LOCK_NB) == 0;
    return exclusive_ || (errno != EWOULDBLOCK && errno != EINTR);
  }

  fs::path target_;
  Descriptor file_;
  bool created_ = false;
  bool exclusive_ = false;
};

// A file that is deleted unless it is renamed.
struct TemporaryFile {
  TemporaryFile(const fs::path& stem, const std::string& shown)
      : path(stem.string() + "XXXXXX"), file(mkostemp(path.data(), O_CLOEXEC)) {
    if (!file) cannot_write(shown, "no temporary file can be made in its folder: ");
  }
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile() { unlink(path.c_str()); }

  std::string path;
  Descriptor file;
};

// Not statx, which an old C library lacks. The kernel spells these four characters in octal.
bool is_mount_point(const fs::path& target) {
  std::string spelled = replaced(real_path(target), "\\", "\\134");
  spelled = replaced(replaced(replaced(spelled, " ", "\\040"), "\t", "\\011"), "\n", "\\012");
  std::ifstream mounts("/proc/self/mounts");
  for (std::string line; std::getline(mounts, line);) {
    if (line.compare(line.find(' ') + 1, spelled.size() + 1, spelled + " ") == 0) return true;
  }
  return false;
}

// The two cases in which a file can be written and still cannot be renamed over.
void require_replaceable(int fd, const fs::path& target, const std::string& shown) {
  struct stat file {};
  struct stat folder {};
  if (fstat(fd, &file) != 0 || stat((target.parent_path() / ".").c_str(), &folder) != 0) return;
  if (is_mount_point(target)) {
    throw UsageError(
        "cannot write " + shown +
        ": it is mounted by itself and cannot be replaced safely; mount its folder instead");
  }
  const uid_t user = geteuid();
  if ((folder.st_mode & S_ISVTX) != 0 && user != 0 && user != file.st_uid &&
      user != folder.st_uid) {
    throw UsageError("cannot write " + shown + ": in its folder only its owner may replace it");
  }
}

void rewrite_regular(const std::string& path, const Rewrite& rewrite, bool commit, mode_t added) {
  const fs::path target = follow_links(path);
  const LockedFile locked(target, path);
  require_replaceable(locked.fd(), target, path);
  const fs::path folder = target.parent_path() / ".";
  const std::string stem = fmt::format(".flopcheck-{:x}-", fs::hash_value(target.filename()));
  // Under the lock, any other copy of this file is what a kill has left.
  for (const std::string& left : locked.is_exclusive() ? list_like(folder, stem) : Strings())
    unlink(left.c_str());
  const TemporaryFile temporary(folder / stem, path);
  const int fd = temporary.file.get();
  struct stat before {};
  if (fstat(locked.fd(), &before) != 0) cannot_write(path);
  // Only root may give a file away, but any member of its group may keep the group.
  [[maybe_unused]] const bool kept_owner =
      fchown(fd, before.st_uid, before.st_gid) == 0 || fchown(fd, -1, before.st_gid) == 0;
  fchmod(fd, (before.st_mode & 0777U) | added);

  std::ifstream old(target, std::ios::binary);
  if (!old) cannot_write(path);
  write_through(fd, old, rewrite, path);
  if (!commit) return;
  if (fsync(fd) != 0 || rename(temporary.path.c_str(), target.c_str()) != 0) cannot_write(path);
}

}  // namespace

void rewrite_named(const std::string& path, const Rewrite& rewrite, bool commit, bool for_all) {
  std::istringstream nothing;
  std::error_code ignored;
  if (is_open_file(STDERR_FILENO, path.c_str())) {  // Others may have written to it too.
    if (commit) write_through(STDERR_FILENO, nothing, rewrite, path);
  } else if (!fs::is_other(path, ignored)) {
    rewrite_regular(path, rewrite, commit, for_all ? 0444 : 0);
  } else if (commit || !fs::is_fifo(path, ignored)) {  // Closing a pipe would end its reader.
    const Descriptor device(open(path.c_str(), O_WRONLY | O_CLOEXEC));
    if (!device) cannot_write(path);
    write_through(
        device.get(), nothing, commit ? rewrite : [](std::istream&, const TextSink&) {}, path);
  }
}

bool is_standard_output(const std::string& path) {
  return path == "-" || (path != "/dev/null" && is_open_file(STDOUT_FILENO, path.c_str()));
}

void write_standard_error(std::string_view text) {
  write_all(STDERR_FILENO, text, "standard error");
}

void write_standard_output(std::string_view text) {
  write_all(STDOUT_FILENO, text, "standard output");
}

}  // namespace flopcheck
