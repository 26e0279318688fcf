#include "bench/machine/libraries/binary_file.hpp"

#include <algorithm>
#include <cerrno>
#include <filesystem>

namespace flopcheck {

BinaryFile::BinaryFile(const std::string& path) {
  // Opening a device can have effects, so look first.
  std::error_code error;
  const auto status = std::filesystem::status(path, error);
  if (error) throw BadFile("cannot be read: " + error.message());
  if (!std::filesystem::is_regular_file(status)) throw BadFile("is not a regular file");
  // Most reads are a few bytes, far apart.
  file_.rdbuf()->pubsetbuf(nullptr, 0);
  file_.open(path, std::ios::binary | std::ios::ate);
  if (!file_.is_open()) throw BadFile(std::string("cannot be read: ") + std::strerror(errno));
  size_ = file_.tellg();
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
  file_.clear();
  file_.seekg(static_cast<std::streamoff>(extent.offset));
  if (!file_.read(bytes.data(), std::ssize(bytes))) throw BadFile("cannot be read to its end");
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
