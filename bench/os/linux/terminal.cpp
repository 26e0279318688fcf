#include "bench/os/terminal.hpp"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "bench/os/files.hpp"

namespace flopcheck {

bool is_capable_terminal(Stream stream) {
  return isatty(static_cast<int>(stream)) != 0 && environment_text("TERM") != "dumb";
}

std::optional<size_t> terminal_columns(Stream stream) {
  winsize size{};
  if (ioctl(static_cast<int>(stream), TIOCGWINSZ, &size) != 0 || size.ws_col == 0)
    return std::nullopt;
  return size.ws_col;
}

void prepare_standard_streams() {
  for (int fd = 0; fd <= 2; ++fd) {
    // The user's command finds it closed again.
    if (fcntl(fd, F_GETFD) < 0) open("/dev/null", O_RDWR | O_CLOEXEC);
  }
}

}  // namespace flopcheck
