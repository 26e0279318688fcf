#pragma once

#include <unistd.h>

#include <utility>
#include <vector>

namespace flopcheck {

// In a child, its end of the channel.
inline constexpr int channel_fd = 3;

// Owns a file descriptor; -1 for none.
class Descriptor {
 public:
  explicit Descriptor(int fd = -1) : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Descriptor() {
    if (fd_ >= 0) close(fd_);
  }

  int get() const { return fd_; }
  explicit operator bool() const { return fd_ >= 0; }

 private:
  int fd_;
};

// The open file descriptors of this process.
std::vector<int> open_descriptors();
bool is_open_file(int fd, const char* path);

}  // namespace flopcheck
