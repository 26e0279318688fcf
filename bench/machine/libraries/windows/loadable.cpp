#include "bench/machine/libraries/loadable.hpp"

#include <cctype>

namespace flopcheck {

bool is_for_this_machine(const BinaryFile& file) {
  return is_pe_for_x64(file);
}

Loadable read_loadable(const BinaryFile& file) {
  return read_pe(file);
}

std::string library_name_around(std::string_view bytes, size_t at) {
  const auto in_name = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_' || letter == '-';
  };
  size_t start = at;
  while (start > 0 && at - start < max_library_name_bytes && in_name(bytes[start - 1])) --start;
  const size_t end = at + std::strlen(".dll");
  std::string name = lower_case(bytes.substr(start, end - start));
  // After a blank it is the end of a message.
  if (end < bytes.size() && bytes[end] == '\0' && (start == 0 || bytes[start - 1] != ' '))
    return name;
  // Rust and Go join their strings with nothing in between.
  const bool runs_on =
      end < bytes.size() && std::isalpha(static_cast<unsigned char>(bytes[end])) != 0;
  for (const char* driver : {"nvcuda.dll", "vulkan-1.dll", "opencl.dll"}) {
    if (runs_on && name.ends_with(driver)) return driver;
  }
  return "";
}

}  // namespace flopcheck
