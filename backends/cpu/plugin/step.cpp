#include "backends/cpu/plugin/step.hpp"

#include "bench/os/host.hpp"

namespace flopcheck::cpu {
namespace {

constexpr uint64_t page_bytes = 4096;

}  // namespace

Buffer::Buffer(uint64_t bytes, ThreadPool& pool)
    : alignment_{bytes >= min_huge_bytes ? huge_page_bytes : page_bytes},
      data_(::operator new(bytes, alignment_)) {
  if (bytes >= min_huge_bytes) prefer_huge_pages(data_, bytes);
  // A page lies beside the CPU that touches it first. The weights, the scratch and the probe's
  // values are in the order of their groups, and each thread starts on its own share of those.
  const uint64_t pages = (bytes + page_bytes - 1) / page_bytes;
  pool.run_on_each([&](uint32_t thread) {
    const uint64_t end = pages * (thread + 1) / pool.size();
    for (uint64_t page = pages * thread / pool.size(); page < end; ++page)
      *at(page * page_bytes) = 0;
  });
}

}  // namespace flopcheck::cpu
