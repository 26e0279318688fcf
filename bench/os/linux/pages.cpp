#include "bench/os/pages.hpp"

#include <sys/mman.h>

#include <memory>

namespace flopcheck {

void prefer_huge_pages(void* data, uint64_t bytes) {
  size_t left = bytes;
  if (std::align(huge_page_bytes, huge_page_bytes, data, left) != nullptr)
    madvise(data, left, MADV_HUGEPAGE);
}

}  // namespace flopcheck
