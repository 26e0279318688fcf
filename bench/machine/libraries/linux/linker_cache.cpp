#include "bench/machine/libraries/library_search.hpp"

#include <cstring>

namespace flopcheck {
namespace {

// Before glibc 2.32 a table in an older format comes first.
constexpr std::string_view cache_magic = "glibc-ld.so.cache1.1";
constexpr size_t cache_header_bytes = 48;
constexpr size_t max_cached_path_bytes = 4096;

struct CacheEntry {
  int32_t flags;
  uint32_t name;  // Offsets from the start of the header.
  uint32_t path;
  uint32_t unused;
  uint64_t capabilities;
};

}  // namespace

std::map<std::string, Strings> parse_linker_cache(std::string_view bytes) {
  std::map<std::string, Strings> paths;
  bytes.remove_prefix(std::min(bytes.find(cache_magic), bytes.size()));
  if (bytes.size() < cache_header_bytes) return paths;
  const auto text_at = [&](size_t offset) {
    const std::string_view rest =
        bytes.substr(std::min(offset, bytes.size()), max_cached_path_bytes);
    return std::string(rest.substr(0, rest.find('\0')));
  };
  uint32_t count = 0;
  std::memcpy(&count, &bytes[cache_magic.size()], sizeof count);
  const size_t room = (bytes.size() - cache_header_bytes) / sizeof(CacheEntry);
  for (size_t index = 0; index < std::min<size_t>(count, room); ++index) {
    CacheEntry entry{};
    std::memcpy(&entry, &bytes[cache_header_bytes + index * sizeof entry], sizeof entry);
    // A variant for particular CPUs is the same library as the plain entry after it.
    if (entry.capabilities == 0) paths[text_at(entry.name)].push_back(text_at(entry.path));
  }
  return paths;
}

}  // namespace flopcheck
