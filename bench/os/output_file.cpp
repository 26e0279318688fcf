#include <sstream>

#include "bench/os/writing.hpp"

namespace flopcheck {
namespace {

constexpr size_t block_bytes = 1 << 16;

void rewrite_any(const std::string& path, const Rewrite& rewrite, bool commit, bool for_all) {
  if (!is_standard_output(path)) return rewrite_named(path, rewrite, commit, for_all);
  std::istringstream nothing;
  if (commit) write_in_blocks(nothing, rewrite, write_standard_output);
}

}  // namespace

void write_in_blocks(std::istream& old, const Rewrite& rewrite, const TextSink& write) {
  std::string block;
  rewrite(old, [&](std::string_view text) {
    block += text;
    if (block.size() >= block_bytes) write(std::exchange(block, ""));
  });
  write(block);
}

void rewrite_file(const std::string& path, const Rewrite& rewrite) {
  rewrite_any(path, rewrite, true, false);
}

void write_whole_file(const std::string& path, std::string_view text, bool for_all) {
  rewrite_any(
      path, [&](std::istream&, const TextSink& write) { write(text); }, true, for_all);
}

void rehearse_rewrite(const std::string& path, const Rewrite& rewrite) {
  rewrite_any(path, rewrite, false, false);
}

}  // namespace flopcheck
