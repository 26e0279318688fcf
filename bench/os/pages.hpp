// Huge pages, which spare a large product its TLB misses.
#pragma once

#include <cstdint>

namespace flopcheck {

inline constexpr uint64_t huge_page_bytes = 2 << 20;
// From here on NumPy too asks for them.
inline constexpr uint64_t min_huge_bytes = 4 << 20;

// A hint, for memory that has not been touched yet.
void prefer_huge_pages(void* data, uint64_t bytes);

}  // namespace flopcheck
