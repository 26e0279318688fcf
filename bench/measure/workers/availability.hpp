#pragma once

#include <cstdint>
#include <string>

#include "bench/measure/workers/clients.hpp"

namespace flopcheck {

// What a device has to offer at this moment.
struct Availability {
  std::string refusal;      // Why it cannot be opened; empty if it can.
  uint64_t free_bytes = 0;  // All of its memory, where the driver does not say what is free.
  bool in_use = false;      // By another process, as far as the driver says.
};

// Opens the device in a worker, and runs nothing.
Availability check_availability(const Device& device, const WorkerOptions& options);

}  // namespace flopcheck
