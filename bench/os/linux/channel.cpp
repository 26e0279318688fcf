#include "bench/os/channel.hpp"

#include <fcntl.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>

#include "bench/os/linux/descriptor.hpp"

namespace flopcheck {

// A compiler that a driver starts must not keep the channel open after we have died.
bool open_channel() {
  return fcntl(channel_fd, F_SETFD, FD_CLOEXEC) == 0;
}

// The main program sends nothing more until it has its answer, so a read never passes a line's end.
std::optional<std::string> receive_line() {
  std::string line;
  std::array<char, 4096> chunk{};
  while (!line.ends_with('\n')) {
    const ssize_t count = read(channel_fd, chunk.data(), chunk.size());
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) return std::nullopt;
    line.append(chunk.data(), count);
  }
  return line;
}

void send_all(std::string_view text) {
  while (!text.empty()) {
    const ssize_t count = send(channel_fd, text.data(), text.size(), MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) return;
    if (count > 0) text.remove_prefix(count);
  }
}

}  // namespace flopcheck
