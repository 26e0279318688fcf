#include "bench/os/card_holds.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <csignal>
#include <cstring>

#include "bench/os/clock.hpp"
#include "bench/os/linux/descriptor.hpp"
#include "bench/os/linux/stat_file.hpp"
#include "bench/os/signals.hpp"

namespace flopcheck {
namespace {

// Each hold is an empty file named CARD.PID.START.NAMESPACE. TMPDIR and HOME differ between jobs,
// and /dev/shm is emptied when a user logs out. A hold is not a lock, because `pick` becomes the
// job: a lock would be an open file in the job, or would need a daemon to keep it.
constexpr const char* holds_folder = "/tmp/flopcheck-cards";

// The start time, which with the id identifies a process. Empty if it has ended or is hidden.
std::string start_of(const std::string& pid) {
  const StatFile file("/proc/" + pid);
  const bool has_ended = file[StatFile::state] == "Z" && file[StatFile::threads] == "1";
  return has_ended ? "" : file[StatFile::start_time];
}

// Names our PID namespace. Process ids can be compared only within one.
std::string pid_namespace() {
  return join(split(link_target("/proc/self/ns/pid"), "pid:[]"), "") + "v";
}

bool is_alive(const std::string& pid, const std::string& start) {
  const int64_t number = parse_count(pid).value_or(0);
  if (number <= 0 || number > INT32_MAX) return false;
  if (path_exists("/proc/" + pid + "/stat")) return start_of(pid) == start;
  return kill(static_cast<pid_t>(number), 0) == 0 ||
         errno == EPERM;  // /proc may hide other users'.
}

}  // namespace

struct CardHolds::State {
  Descriptor folder;
  int error = 0;
  Strings cards;  // Once for each hold.
};

CardHolds::CardHolds(double max_wait_s) : state_(std::make_unique<State>()) {
  const mode_t mask = umask(0);
  mkdir(holds_folder, S_ISVTX | ACCESSPERMS);
  umask(mask);
  // Another user may own it, so no link is followed and no file is written.
  state_->folder = Descriptor(open(holds_folder, O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  state_->error = errno;
  const int folder = state_->folder.get();
  if (folder < 0) return;
  const double give_up_s = now_s() + max_wait_s;
  while (flock(folder, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK && now_s() < give_up_s &&
         caught_signal() == 0)
    usleep(2000);
  for (const auto& path : list_folder(holds_folder)) {
    const Strings parts = split(path.filename().string(), ".");
    if (parts.size() != 4 || parts[3] != pid_namespace()) continue;
    if (is_alive(parts[1], parts[2])) {
      state_->cards.push_back(parts[0]);
    } else {
      unlinkat(folder, path.filename().c_str(), 0);
    }
  }
}

CardHolds::~CardHolds() = default;

size_t CardHolds::holders(const std::string& card) const {
  return std::ranges::count(state_->cards, card);
}

std::string CardHolds::hold(const std::string& card) const {
  const std::string name =
      fmt::format("{}.{}.{}.{}", card, getpid(), start_of("self"), pid_namespace());
  const int folder = state_->folder.get();
  if (folder >= 0 &&
      (Descriptor(openat(folder, name.c_str(), O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR)) ||
       errno == EEXIST))
    return "";
  return fmt::format("{}: {}", holds_folder, std::strerror(folder < 0 ? state_->error : errno));
}

}  // namespace flopcheck
