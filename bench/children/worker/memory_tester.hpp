// Writes one pattern after another to a device's memory, and reads each back. It can stop at any
// place and go on later, so the memory must also hold its data while the device is under load.
#pragma once

#include "bench/children/worker/tally.hpp"
#include "bench/model/burn.hpp"

namespace flopcheck {

class MemoryTester {
 public:
  // Allocates `bytes`, or as much as the device has. Throws a Failure if it gets nothing.
  MemoryTester(const OpenDevice& device, Tally& tally, uint64_t bytes);

  // Makes at least one launch. Returns the totals so far.
  const MemoryTest& run(double seconds);

 private:
  struct Chunk {
    Held<FlopcheckBuffer> buffer;
    uint64_t offset, bytes;
  };

  Held<FlopcheckStep> step_for(const Chunk& chunk);
  void launch_on(std::span<const Chunk> chunks);
  void note(const Tally::Found& found, const Chunk& chunk);

  const OpenDevice& device_;
  Tally& tally_;
  std::vector<Chunk> chunks_;
  size_t next_chunk_ = 0;
  bool comparing_ = false;
  MemoryTest test_;
};

}  // namespace flopcheck
