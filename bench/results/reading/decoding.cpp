#include "bench/results/reading/decoding.hpp"

#include <utf8.h>

#include <algorithm>
#include <iterator>

namespace flopcheck {

DecodingBuffer::DecodingBuffer(std::streambuf& source) : source_(source) {
  // Without a byte order mark, UTF-16 shows by the NUL byte in each ASCII letter.
  const std::string start = read(2);
  const auto is = [&](size_t nul) {
    return start.size() == 2 && start[nul] == 0 && start[1 - nul] != 0;
  };
  big_endian_ = start == "\xFE\xFF" || is(0);
  utf16_ = big_endian_ || start == "\xFF\xFE" || is(1);
  if (utf16_) {
    decode(start);
  } else {
    ready_ = start;
  }
}

std::string DecodingBuffer::read(size_t count) {
  std::string bytes(count, '\0');
  bytes.resize(source_.sgetn(bytes.data(), static_cast<std::streamsize>(count)));
  return bytes;
}

void DecodingBuffer::decode(const std::string& bytes) {
  for (size_t at = 0; at + 1 < bytes.size(); at += 2) {
    const unsigned char first = bytes[at], second = bytes[at + 1];
    units_ += static_cast<char16_t>(big_endian_ ? first << 8U | second : second << 8U | first);
  }
  // The first half of a surrogate pair waits for the next bytes. One that stays alone is damage.
  const auto is_half = [](char16_t unit, unsigned half) { return (unit & 0xFC00U) == half; };
  std::u16string whole = units_;
  if (!whole.empty() && is_half(whole.back(), 0xD800)) whole.pop_back();
  units_.erase(0, whole.size());
  for (size_t at = 0; at < whole.size(); ++at) {
    if (is_half(whole[at], 0xD800) && !is_half(whole[at + 1], 0xDC00)) whole[at] = 0xFFFD;
  }
  utf8::unchecked::utf16to8(whole.begin(), whole.end(), std::back_inserter(ready_));
}

std::streamsize DecodingBuffer::xsgetn(char* into, std::streamsize count) {
  if (ready_.empty() && !utf16_) return source_.sgetn(into, count);
  if (ready_.empty()) decode(read(2 * count));
  const size_t taken = ready_.copy(into, count);
  ready_.erase(0, taken);
  return static_cast<std::streamsize>(taken);
}

}  // namespace flopcheck
