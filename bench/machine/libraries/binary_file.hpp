// Bounded reads of a file that may be damaged, or gigabytes long. Nothing is mapped, so a file that
// shrinks meanwhile cannot kill us, and memory stays small.
#pragma once

#include <cstdint>
#include <cstring>
#include <fstream>
#include <stdexcept>
#include <string>

namespace flopcheck {

// Its text completes "the file ...".
struct BadFile : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Extent {
  uint64_t offset = 0;
  uint64_t size = 0;
};

class BinaryFile {
 public:
  // Throws a BadFile for anything but a readable regular file, and never waits for a pipe.
  explicit BinaryFile(const std::string& path);

  uint64_t size() const { return size_; }
  // These throw a BadFile if the extent passes the file's end.
  void require(Extent extent) const;
  std::string read(Extent extent) const;

  template <typename Value>
  Value value_at(uint64_t offset) const {
    Value value;
    std::memcpy(&value, read({offset, sizeof value}).data(), sizeof value);
    return value;
  }

  // Up to the next NUL, and no longer than a path.
  std::string text_at(uint64_t offset) const;

 private:
  mutable std::ifstream file_;
  uint64_t size_ = 0;
};

}  // namespace flopcheck
