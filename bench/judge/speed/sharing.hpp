// Whether other programs were using a GPU. A busy neighbour looks like a slow card, so a `fail` for
// speed needs evidence that there was none, and an excuse needs evidence that there was one.
#pragma once

#include "bench/results/run.hpp"

namespace flopcheck {

// Why a device that seems slow may be sound all the same.
struct Caveat {
  std::string text;      // Empty if there is no such reason, and the slowness is a fault.
  bool excuses = false;  // It was seen, and is harmless. Otherwise the slowness is a doubt.
};

// With no word from the driver, a card was ours alone if an identical one, `twin`, held as little
// memory.
Caveat sharing_of(const DeviceRun& device, const Run& run, const DeviceRun* twin = nullptr);

// Another program was computing on the device's card, or keeping it busy, before we used it.
bool is_in_use(const Device& device, const Facts& facts);

}  // namespace flopcheck
