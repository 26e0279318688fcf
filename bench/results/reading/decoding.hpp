#pragma once

#include <streambuf>
#include <string>

namespace flopcheck {

// Gives the bytes of another buffer as they are or, if they are UTF-16, as UTF-8. Only sgetn()
// works.
class DecodingBuffer : public std::streambuf {
 public:
  explicit DecodingBuffer(std::streambuf& source);

 protected:
  std::streamsize xsgetn(char* into, std::streamsize count) override;

 private:
  std::string read(size_t count);
  void decode(const std::string& bytes);

  std::streambuf& source_;
  bool utf16_ = false;
  bool big_endian_ = false;
  std::u16string units_;
  std::string ready_;
};

}  // namespace flopcheck
