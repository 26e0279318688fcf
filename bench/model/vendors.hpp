// The makers of GPUs, by their ids on the PCI bus.
#pragma once

#include <span>

#include "bench/model/machine.hpp"

namespace flopcheck {

inline constexpr uint32_t vendor_amd = 0x1002;
inline constexpr uint32_t vendor_nvidia = 0x10de;
inline constexpr uint32_t vendor_intel = 0x8086;
inline constexpr uint32_t vendor_moore_threads = 0x1ed5;

// Of PCI device ids. Each range encloses those that Linux's and NVIDIA's drivers list.
struct IdRange {
  uint32_t first;
  uint32_t last = first;
};
using IdRanges = std::span<const IdRange>;

inline bool is_among(const PciDevice& device, uint32_t vendor_id, IdRanges ranges) {
  return device.vendor_id == vendor_id && std::ranges::any_of(ranges, [&](const IdRange& range) {
           return device.device_id >= range.first && device.device_id <= range.last;
         });
}

}  // namespace flopcheck
