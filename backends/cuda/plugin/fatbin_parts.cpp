#include "backends/cuda/plugin/fatbin_parts.hpp"

#include <cstring>

#include "backends/cuda/doctor/fatbin_format.hpp"

namespace flopcheck::cuda {

std::vector<std::string> fatbin_parts(const char* image, int architecture) {
  fatbin::ContainerHeader container{};
  std::memcpy(&container, image, sizeof container);
  if (container.magic != fatbin::container_magic) return {};
  std::vector<std::string> parts(2);
  int best = 0;
  const char* at = image + container.header_bytes;
  for (const char* end = at + container.content_bytes; at < end;) {
    fatbin::EntryHeader entry{};
    std::memcpy(&entry, at, sizeof entry);
    const char* content = at + entry.header_bytes;
    at = content + entry.content_bytes;
    const auto own = static_cast<int>(entry.architecture);
    if (entry.kind == fatbin::kind_ptx) {
      parts.back().assign(content, at);
    } else if (own / 10 == architecture / 10 && own <= architecture && own > best) {
      best = own;
      parts.front().assign(content, at);
    }
  }
  std::erase(parts, "");
  return parts;
}

}  // namespace flopcheck::cuda
