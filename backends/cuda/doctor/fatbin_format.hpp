// The container in which nvcc puts GPU code. NVIDIA does not document it, so the tests hold our
// reader to what cuobjdump lists.
#pragma once

#include <cstdint>

namespace flopcheck::fatbin {

inline constexpr uint32_t container_magic = 0xBA55ED50;
inline constexpr uint16_t kind_ptx = 1;
inline constexpr uint16_t kind_machine_code = 2;
inline constexpr uint64_t flag_one_architecture = 1U << 20U;
inline constexpr uint64_t flag_one_family = 1U << 21U;

struct ContainerHeader {
  uint32_t magic;
  uint16_t version;
  uint16_t header_bytes;
  uint64_t content_bytes;
};

struct EntryHeader {
  uint16_t kind;
  uint16_t version;
  uint32_t header_bytes;
  uint64_t content_bytes;
  uint64_t unused;
  uint16_t code_minor;
  uint16_t code_major;
  uint32_t architecture;
  uint64_t name;
  uint64_t flags;
};

}  // namespace flopcheck::fatbin
