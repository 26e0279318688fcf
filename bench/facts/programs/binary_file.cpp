#include "bench/facts/programs/binary_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>

namespace flopcheck {

BinaryFile::BinaryFile(const std::string& path) {
  // Opening a device can have effects, so look first.
  struct stat state {};
  if (stat(path.c_str(), &state) == 0) {
    if (!S_ISREG(state.st_mode)) throw BadFile("is not a regular file");
    fd_ = Descriptor(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  }
  if (!fd_) throw BadFile(std::string("cannot be read: ") + std::strerror(errno));
  size_ = state.st_size;
}

void BinaryFile::require(Extent extent) const {
  if (extent.offset > size_ || extent.size > size_ - extent.offset) {
    throw BadFile("is truncated or damaged: it refers to bytes past its end at " +
                  std::to_string(size_));
  }
}

std::string BinaryFile::read(Extent extent) const {
  require(extent);
  std::string bytes(extent.size, '\0');
  for (size_t done = 0; done < bytes.size();) {
    const ssize_t count = pread(fd_.get(), &bytes[done], bytes.size() - done,
                                static_cast<off_t>(extent.offset + done));
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) throw BadFile("cannot be read to its end");
    done += count;
  }
  return bytes;
}

std::string BinaryFile::text_at(uint64_t offset) const {
  constexpr uint64_t max_text_bytes = 16384;  // A search path holds many paths.
  require({offset, 1});
  for (uint64_t size = 256;; size *= 8) {
    const std::string bytes = read({offset, std::min(size, size_ - offset)});
    const size_t end = bytes.find('\0');
    if (end != std::string::npos || size >= max_text_bytes) return bytes.substr(0, end);
  }
}

}  // namespace flopcheck
