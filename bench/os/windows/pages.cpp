#include "bench/os/pages.hpp"

namespace flopcheck {

// Windows gives large pages only to an account that an administrator has given that right.
void prefer_huge_pages(void* /*data*/, uint64_t /*bytes*/) {}

}  // namespace flopcheck
